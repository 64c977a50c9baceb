"""Each visitor's sessions in a web server's log: python examples/log_sessions.py access.log

A session ends after half an hour with no request. The log need not be in order of time.
"""

import re
import sys
from datetime import datetime, timedelta

import mapfold

REQUEST = re.compile(r"(\S+) \S+ \S+ \[([^\]]+)\]")
LONGEST_PAUSE = timedelta(minutes=30)


def requests(path, line):
    if match := REQUEST.match(line):
        yield match[1], datetime.strptime(match[2], "%d/%b/%Y:%H:%M:%S %z")


def sessions(visitor, times):
    start = last = next(times)
    count = 1
    for time in times:
        if time - last > LONGEST_PAUSE:
            yield visitor, (start, last - start, count)
            start, count = time, 0
        last, count = time, count + 1
    yield visitor, (start, last - start, count)


job = mapfold.map_reduce(requests, sessions, sort_values=True)

for visitor, (start, length, count) in job(*sys.argv[1:]):
    print(visitor, start.isoformat(), length, count)
