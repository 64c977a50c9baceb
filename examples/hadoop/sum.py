#!/usr/bin/env python3
"""Adds up each key's values, as a reducer or a combiner."""

import sys
from itertools import groupby
from operator import itemgetter

for key, rows in groupby((line.split(b"\t") for line in sys.stdin.buffer), itemgetter(0)):
    sys.stdout.buffer.write(b"%s\t%d\n" % (key, sum(int(count) for _, count in rows)))
