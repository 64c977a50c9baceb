"""The native tier: feeds a compiled kernel, takes its output, and replays in CPython what it gives up on."""
