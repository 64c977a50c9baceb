"""Tasks whose function is an outside program: see `plan.programs`."""
