"""A job's process. It starts often, so it imports neither the server nor its libraries."""
