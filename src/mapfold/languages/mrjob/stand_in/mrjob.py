"""What `import mrjob` finds under `mapfold run`. Being a file on the path, spawned workers find it too."""

import sys

from mapfold.languages.mrjob import compat, job, protocol, py2, step, util

__version__ = "0.7.4"
__path__: list[str] = []

for _module in (compat, job, protocol, py2, step, util):
    sys.modules[f"{__name__}.{_module.__name__.rpartition('.')[2]}"] = _module
