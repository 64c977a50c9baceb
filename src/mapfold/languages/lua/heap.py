"""Huge pages for Lua's heap. A large map is read at random, and with small pages most reads miss the TLB."""

import ctypes
import mmap
import platform
from functools import cache

_RESERVED = 512 << 20
# glibc's options, and its default for the second.
_TRIM_THRESHOLD, _MOST_MAPPINGS, _USUAL_MOST_MAPPINGS = -1, -4, 65536


@cache
def use_huge_pages() -> None:
    """Grow the C heap by a stretch that is marked for them, which costs no memory until it is used.

    It changes `malloc` for the whole process, so it is only for workers.
    """
    if not hasattr(mmap, "MADV_HUGEPAGE") or platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p
    libc.mallopt(_TRIM_THRESHOLD, 2 * _RESERVED)
    libc.mallopt(_MOST_MAPPINGS, 0)
    if stretch := libc.malloc(ctypes.c_size_t(_RESERVED)):
        first_page = ctypes.c_void_p(stretch - stretch % mmap.PAGESIZE)
        libc.madvise(first_page, ctypes.c_size_t(_RESERVED), mmap.MADV_HUGEPAGE)
        libc.free(ctypes.c_void_p(stretch))
    libc.mallopt(_MOST_MAPPINGS, _USUAL_MOST_MAPPINGS)
