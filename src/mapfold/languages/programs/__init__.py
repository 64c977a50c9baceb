"""Mappers and reducers that are programs in other languages."""
