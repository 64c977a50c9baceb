"""Front ends. Each lowers to the plan, with plain Python functions for its row logic."""
