"""A program outside Python, as the mapper of a `Map`, or the combiner or reducer of a `Reduce`.

Each task starts one process, streams its input to it, and takes pairs from its standard output.
Between two programs, keys and values are any bytes. Python functions give and get `str`.

A *frame* is a size (four bytes, little-endian) and then that many bytes.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from mapfold.plan.inputs import Input
from mapfold.storage.text import Split


class Reads(NamedTuple):
    """What a program finds on its standard input.

    ======  ===================================  ========================================================
    form    as a mapper, for each record         as a combiner or reducer
    ======  ===================================  ========================================================
    values  its line or value, and a line feed   each value, and a line feed
    pairs   key, separator, value, line feed     the same, for each value of each key
    frames  key frame, value frame               key frame, a frame for each value, the size 0xFFFFFFFF
    ======  ===================================  ========================================================

    A text file's lines are its own bytes, less a byte-order mark, with line feeds for endings. In "pairs",
    a line's key is what stands before `line_key` in it, or if that is None, its offset.
    `WholeFiles` give only "frames": the name, and the bytes.
    """

    form: Literal["values", "pairs", "frames"] = "values"
    separator: bytes = b"\t"
    line_key: bytes | None = None


class Writes(NamedTuple):
    """What a program's standard output means.

    "values"  each line is a value, whose key is None (or empty, in a shuffle)
    "pairs"   each line is cut at separator number `key_fields`; with too few, it is all key
    "frames"  a key frame and a value frame for each pair
    "bytes"   the content of a part file

    Lines end at a line feed, and with `any_ending` also at a return, or both. A part file of text gets
    key, `joiner`, value and a line feed for each pair, with no escapes. A task makes one even if it is empty.
    """

    form: Literal["values", "pairs", "frames", "bytes"] = "pairs"
    separator: bytes = b"\t"
    key_fields: int = 1
    joiner: bytes = b"\t"
    any_ending: bool = False


class KeyPart(NamedTuple):
    """A stretch of a key, as in `sort -k`. All counts are from one, and a zero `last_…` means the end."""

    first_field: int = 1
    first_byte: int = 1
    last_field: int = 0
    last_byte: int = 0
    is_numeric: bool = False
    is_reversed: bool = False


class Arrangement(NamedTuple):
    """How a reducer's keys are shared out and ordered. A key's values are always in input order.

    With `partitions`, that many tasks run, even those with no keys, and a key's task is chosen by

    "text"    Hadoop's hash of the key's bytes
    "parts"   Hadoop's hash of its `partition_parts`
    "number"  the decimal number that it is
    "fnv"     its 32-bit FNV-1a hash
    "prefix"  its first `prefix_size` bytes, as a big-endian number. They stay in the key.

    Otherwise the engine cuts the keys into ranges. Keys are in the order of their `order_parts`, and then
    in byte order. `separator` divides a key into the fields that parts count.
    """

    partitions: int | None = None
    partitioner: Literal["text", "parts", "number", "fnv", "prefix"] = "text"
    partition_parts: tuple[KeyPart, ...] = ()
    order_parts: tuple[KeyPart, ...] = ()
    separator: bytes = b"\t"

    @property
    def prefix_size(self) -> int:
        """The bytes that a partition's number takes."""
        return 0 if self.partitions in (None, 1) else 1 if (self.partitions or 0) <= 256 else 4


class Assignment(NamedTuple):
    """One task's place in its stage. `split` is its input, if that is one stretch of one file."""

    role: str = "mapper"
    number: int = 0
    split: Split | None = None
    scratch: str | None = None
    attempt: int = 0


class Program(NamedTuple):
    """With no `command`, no process runs, and what it would read is taken as what it wrote.

    It runs in an empty folder of its own, in which `files` gives a name to each file or folder that it needs
    from the driver's machine, itself included. A command's first word is sought there, and then on the PATH.
    A program that `stays` runs in the caller's folder instead, so it must name its files by their paths.

    An exit status other than `success` fails the attempt, as do `timeout` seconds without a byte moved.
    The error shows what `explain_failure` makes of its standard error, which is otherwise passed on.
    There, a line `reporter:counter:GROUP,NAME,AMOUNT` adds to the counter "GROUP,NAME".
    """

    name: str
    command: tuple[str, ...] = ()
    reads: Reads = Reads()
    writes: Writes = Writes()
    # Only a reducer's counts. Planning copies it to the mappers and the combiner, as `shuffles_for`.
    arrangement: Arrangement = Arrangement()
    files: Mapping[str, str] = {}
    stays: bool = False
    # A folder whose other names it sees too, on a machine that has it, unless they are over a thousand.
    borrows: str | None = None
    # Additions to the worker's own environment.
    environment: Callable[[Assignment], Mapping[str, str]] | None = None
    # How many tasks share a mapper's input, at most, or "each" for one task a record or whole file.
    tasks: int | Literal["each"] | None = None
    timeout: float | None = None
    # None if any status will do.
    success: int | None = 0
    explain_failure: Callable[[str], str] | None = None
    # Hadoop starts a reducer that has no input, but drops what it prints.
    is_mute_without_input: bool = False
    # The names of counters for the records or groups that it is sent, and for the pairs that it writes.
    counts: tuple[str, ...] = ()

    # Set by planning, and by the engine.
    shuffles_for: Arrangement | None = None
    assignment: Assignment = Assignment()

    def retried(self) -> "Program":
        return self._replace(assignment=self.assignment._replace(attempt=self.assignment.attempt + 1))


class Splits(Input):
    """Stretches of text files for a `Program`. Each gets a task of its own, even if it is empty."""

    def __init__(self, description: str, splits: Sequence[Split]) -> None:
        super().__init__(description, one_shot=False)
        self.splits = splits
