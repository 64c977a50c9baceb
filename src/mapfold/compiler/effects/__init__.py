"""Whether a user's function changes state that outlives the call, which rules out running it in parallel.

`shared_write` reads the code beforehand, and stays quiet when in doubt. `state_digest` catches the rest.
"""

from mapfold.compiler.effects.digest import state_digest
from mapfold.compiler.effects.writes import SharedWrite, shared_write

__all__ = ["SharedWrite", "shared_write", "state_digest"]
