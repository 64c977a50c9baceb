"""From relations to the plan. All that happens to a row between two shuffles is one generated function."""
