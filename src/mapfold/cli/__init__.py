"""The `mapfold` command."""
