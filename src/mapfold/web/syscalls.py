"""A seccomp filter for the sandbox. It refuses the calls that hold memory where no process is seen to."""

import errno
import os
import platform
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from mapfold.errors import UsageError

# A machine's number in linux/audit.h, and its numbers for shmget, semget, msgget, memfd_create, add_key,
# request_key, keyctl, io_uring_setup and memfd_secret.
_MACHINES = {
    "x86_64": (0xC000003E, (29, 64, 68, 319, 248, 249, 250, 425, 447)),
    "aarch64": (0xC00000B7, (194, 190, 186, 279, 217, 218, 219, 425, 447)),
}
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_CALL_FIELD, _MACHINE_FIELD = 0, 4
_FIRST_X32_CALL = 0x40000000
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.ENOSYS


def _program() -> bytes:
    """Each instruction is a code, how many to skip if true and if false, and an operand."""
    if platform.machine() not in _MACHINES:
        raise UsageError(f"--classroom needs Linux on {' or '.join(_MACHINES)}")
    machine, calls = _MACHINES[platform.machine()]
    refuse = (_RETURN, 0, 0, _REFUSE)
    instructions = [(_LOAD, 0, 0, _MACHINE_FIELD), (_IF_EQUAL, 1, 0, machine), refuse]
    instructions += [(_LOAD, 0, 0, _CALL_FIELD), (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), refuse]
    for call in calls:
        instructions += [(_IF_EQUAL, 0, 1, call), refuse]
    return b"".join(struct.pack("=HBBI", *each) for each in [*instructions, (_RETURN, 0, 0, _ALLOW)])


@contextmanager
def filter_file() -> Iterator[int]:
    """A descriptor from which bubblewrap can read the filter, once."""
    program, (reader, writer) = _program(), os.pipe()
    try:
        with open(writer, "wb") as file:
            file.write(program)
        yield reader
    finally:
        os.close(reader)
