#!/usr/bin/env python3
"""mapfold streaming -files words.py,sum.py -input books -output counts -mapper words.py -reducer sum.py"""

import sys

for line in sys.stdin.buffer:
    for word in line.split():
        sys.stdout.buffer.write(word + b"\t1\n")
