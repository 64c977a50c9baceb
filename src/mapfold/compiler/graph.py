"""A function's control flow, the same in shape on every Python version.

Operations read and write named variables: the function's own, and temporaries, which start with `$`.
There is no stack. A cell is an ordinary value, held in the variable of its name; the parameters and
the free variables' cells are bound on entry.
"""

from enum import Enum, auto
from types import CodeType
from typing import Any, NamedTuple


class Kind(Enum):
    """What an `Op` does. Reading an unbound variable raises, except where noted."""

    CONSTANT = auto()  # detail
    COPY = auto()  # args[0]
    MOVE = auto()  # args[0], which may be unbound; the target then is too
    UNBIND = auto()  # leaves the target unbound
    LOAD_GLOBAL = auto()  # the global or builtin named by detail
    STORE_GLOBAL = auto()  # sets the global named by detail to args[0]; without args, deletes it
    MAKE_CELL = auto()  # a new cell that holds args[0], and is empty if that is unbound
    LOAD_CELL = auto()  # the content of cell args[0]
    STORE_CELL = auto()  # puts args[1] in cell args[0]; without args[1], empties it
    ATTRIBUTE = auto()  # args[0].<detail>
    SET_ATTRIBUTE = auto()  # args[0].<detail> = args[1]; without args[1], deletes it
    APPLY = auto()  # detail(*args): a builtin, or a function of `operator` or `runtime.syntax`
    CALL = auto()  # args[0](*args[1:]), where detail names the trailing keyword arguments
    CALL_STARRED = auto()  # args[0](*args[1]), or args[0](*args[1], **args[2])
    FUNCTION = auto()  # a new function; detail is a `FunctionParts`
    IMPORT = auto()  # what `import` pushes; detail is (name, fromlist, level)
    OPAQUE = auto()  # something else that uses args; detail names it for a person ("a with block")


class FunctionParts(NamedTuple):
    """`parts` names each of the op's args: "defaults", "kwdefaults" or "closure" (a tuple of cells)."""

    code: CodeType
    parts: tuple[str, ...]


class Op(NamedTuple):
    kind: Kind
    target: str | None
    args: tuple[str, ...]
    detail: Any
    line: int


class Jump(NamedTuple):
    to: int


class Branch(NamedTuple):
    """Tests the truth of any value."""

    condition: str
    if_true: int
    if_false: int


class Next(NamedTuple):
    """Puts an iterator's next item in `target` and goes to `body`, or goes to `done`."""

    iterator: str
    target: str
    body: int
    done: int


class Yield(NamedTuple):
    """Nothing is ever sent in. `resume` has no other predecessor."""

    value: str
    resume: int


class Return(NamedTuple):
    value: str


class Raise(NamedTuple):
    """Raises an exception or an exception class."""

    error: str


Exit = Jump | Branch | Next | Yield | Return | Raise

# Holds the exception on entry to a handler.
CAUGHT = "$caught"


class Block(NamedTuple):
    """`handler` takes over, with the variables as they then are, if an op or the exit raises."""

    ops: tuple[Op, ...]
    exit: Exit
    exit_line: int
    handler: int | None


class Graph(NamedTuple):
    """Blocks are reachable and in reverse postorder, handlers included. Nothing jumps to block 0."""

    code: CodeType
    blocks: tuple[Block, ...]
    is_generator: bool


class UnreadableBytecode(Exception):
    """The function has no graph: it is a coroutine, say, or this Python's opcodes are unknown."""
