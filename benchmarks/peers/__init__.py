"""One program per contestant, each run as `python -m benchmarks.peers.NAME JOB_FILE JOB INPUT OUTPUT`."""
