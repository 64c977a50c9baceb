"""Aerospike's Lua stream functions and its query language, over the record store."""
