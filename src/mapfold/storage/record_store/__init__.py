"""The record store: sets of records with named bins and secondary indexes, in one SQLite file."""
