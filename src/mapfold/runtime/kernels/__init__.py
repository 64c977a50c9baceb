"""The loops of a task, around a user's function, and the tables and runs that they work on."""
