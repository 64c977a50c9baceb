"""Calls one function as native code, to compare it with CPython.

    compiled = Compiled(lambda text, n: text.split()[n], "a b", 0)   # example arguments give the types
    compiled("x y", 1)            # "y", or BAILED
    compiled.agrees("x", 5)       # asserts CPython's value or exception class; False if it bailed
    check(function, "a b", 0)     # all of that for one call, which must not bail

Arguments and results are plain data. `Compiled.over(function, rows)` takes many example rows, for unions.
"""

import copy
import ctypes
import marshal

from mapfold.compiler.execution import Execution, Fields, address_of
from mapfold.compiler.kernels import compile_kernel
from mapfold.runtime.kernels import state
from mapfold.runtime.shapes import shape_of

BAILED = object()
CAUGHT = (KeyError, IndexError, ZeroDivisionError, StopIteration, AttributeError, ValueError, Exception)


def _guarded(function):
    def outcome(*arguments):
        try:
            return function(*arguments), None
        except KeyError:
            return None, 0
        except IndexError:
            return None, 1
        except ZeroDivisionError:
            return None, 2
        except StopIteration:
            return None, 3
        except AttributeError:
            return None, 4
        except ValueError:
            return None, 5
        except Exception:
            return None, 6

    return outcome


def described(value):
    """Equal only for equal values of the same types, with NaN equal to itself and -0.0 apart from 0.0."""
    if isinstance(value, set | frozenset):
        return type(value), sorted(map(described, value), key=repr)
    if isinstance(value, dict):
        return type(value), [described(item) for item in value.items()]
    if isinstance(value, list | tuple):
        return type(value), [described(item) for item in value]
    return type(value), repr(value)


class Compiled:
    def __init__(self, function, *example, rows=None):
        self._guarded = _guarded(function)
        shape = shape_of([tuple(row) for row in rows or [example]])
        self.kernel = compile_kernel("mapfold.runtime.single_call:call_once", self._guarded, shape)
        self.gaps = [str(gap) for gap in self.kernel.gaps]
        self._execution = self.kernel.code and Execution(self.kernel, arena_size=64 << 20)

    @classmethod
    def over(cls, function, rows):
        return cls(function, rows=rows)

    def _outcome(self, arguments):
        data = bytearray(marshal.dumps(arguments, 2) + b'9"\n, a\xc3' * 10)  # padding that invites mistakes
        task = Fields(state.SIZE)
        task[state.CURSOR] = address_of(data)
        if not (self._execution and self._execution.is_ready and self._execution.run(task.address)):
            return BAILED
        return marshal.loads(ctypes.string_at(task[state.CURSOR], task[state.END] - task[state.CURSOR]))

    def __call__(self, *arguments):
        outcome = self._outcome(arguments)
        if outcome is not BAILED and outcome[1] is not None:
            raise CAUGHT[outcome[1]]
        return outcome if outcome is BAILED else outcome[0]

    def agrees(self, *arguments):
        outcome = self._outcome(arguments)
        if outcome is BAILED:
            return False
        expected = self._guarded(*copy.deepcopy(arguments))
        assert described(outcome) == described(expected), f"{arguments!r}: {outcome!r}, not {expected!r}"
        return True


def check(function, *arguments):
    compiled = Compiled(function, *arguments)
    assert compiled.agrees(*arguments), f"bailed out: {compiled.gaps}"
    return compiled
