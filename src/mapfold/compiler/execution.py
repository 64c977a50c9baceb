"""Runs a compiled kernel: gives it an arena and its captured data, and calls it."""

import ctypes
import marshal
import mmap
from contextlib import suppress

from mapfold.compiler.kernels import Kernel
from mapfold.runtime import context
from mapfold.runtime.intrinsics import PADDING
from mapfold.runtime.layout import MARSHAL_VERSION

# Address space only: a page costs nothing until it is touched.
ARENA_SIZE = 1 << 30
_ROOM_PER_CAPTURED_BYTE = 40
_HUGE_PAGE = 2 << 20


class Memory:
    """Zeroed pages at a fixed address, with padding after them."""

    def __init__(self, size: int, *, huge_pages: bool = False) -> None:
        self.size = size
        slack = PADDING * 2 + (_HUGE_PAGE if huge_pages else 0)
        private = {"flags": mmap.MAP_PRIVATE | mmap.MAP_ANON} if hasattr(mmap, "MAP_PRIVATE") else {}
        self._pages = mmap.mmap(-1, size + slack, **private)  # type: ignore[arg-type]
        start = address_of(self._pages)
        self._skipped = -start % _HUGE_PAGE if huge_pages else 0
        self.address = start + self._skipped
        self.bytes = memoryview(self._pages)[self._skipped : self._skipped + size]
        if huge_pages and hasattr(mmap, "MADV_HUGEPAGE"):
            with suppress(OSError):
                self._pages.madvise(mmap.MADV_HUGEPAGE)

    @property
    def words(self) -> memoryview:
        return self.bytes.cast("q")


def address_of(buffer: bytearray | mmap.mmap | memoryview) -> int:
    """Valid until the buffer is resized or freed."""
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


class Execution:
    """One kernel's working memory. Not for two threads at once."""

    def __init__(self, kernel: Kernel, arena_size: int = ARENA_SIZE) -> None:
        assert kernel.code is not None
        self._code = kernel.code
        self._captured = {
            index: bytearray(marshal.dumps(data, MARSHAL_VERSION) + bytes(PADDING))
            for index, data in kernel.data.items()
        }
        self._arena = Memory(arena_size + _ROOM_PER_CAPTURED_BYTE * sum(map(len, self._captured.values())))
        self._context = (ctypes.c_int64 * (context.SIZE // 8))()
        self._context[context.ARENA_START // 8] = self._arena.address
        self._context[context.ARENA_END // 8] = self._arena.address + self._arena.size
        table = (ctypes.c_void_p * (max(self._captured, default=0) + 1))()
        for index, data in self._captured.items():
            table[index] = address_of(data)
        # False if the captured data holds something that native code cannot, such as a huge int.
        self.is_ready = self._call(self._code.set_up, ctypes.addressof(table))
        self._context[context.ARENA_START // 8] = self._context[context.ARENA_TOP // 8]

    def run(self, state: int) -> bool:
        """False if the kernel bailed out."""
        return self._call(self._code.run, state)

    def _call(self, entry: ctypes._CFuncPtr, state: int) -> bool:  # type: ignore[name-defined]
        fields = self._context
        fields[context.ARENA_TOP // 8] = fields[context.ARENA_START // 8]
        fields[context.CALL_DEPTH // 8] = 0
        fields[context.STATE // 8] = state
        return bool(entry(fields) == context.DONE)
