"""`hashlib.md5`, by which jobs sample and shard. The algorithm is that of RFC 1321."""

import hashlib
import math
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    constant_address,
    copy_bytes,
    fill_bytes,
    load_u8,
    load_u32,
    make_text,
    store_i64,
    store_u8,
)
from mapfold.runtime.markers import models, outlined, replaces, unchecked
from mapfold.runtime.octets import span_of

_BLOCK = 64
_WORD = 0xFFFFFFFF
_SINES = b"".join(int(abs(math.sin(step + 1)) * 2**32).to_bytes(4, "little") for step in range(64))
_TURNS = bytes([7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21])

State = tuple[int, int, int, int]


@models(type(hashlib.md5(usedforsecurity=False)))
@dataclass(frozen=True, eq=False)
class Md5:
    address: Address
    size: int

    def hexdigest(self) -> str:
        return _hex_digest(self.address, self.size)


@replaces(hashlib.md5)
def md5(data: Any, /, *, usedforsecurity: bool = True) -> Md5:
    return Md5(*span_of(data))


@outlined
@unchecked
def _hex_digest(address: Address, size: int) -> str:
    padded_size = (size + 8) // _BLOCK * _BLOCK + _BLOCK
    padded = allocate(padded_size)
    copy_bytes(padded, address, size)
    fill_bytes(padded + size, 0, padded_size - size)
    store_u8(padded + size, 0x80)
    store_i64(padded + (padded_size - 8), 8 * size)
    state = 0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476
    for offset in range(0, padded_size, _BLOCK):
        state = _compressed(state, padded + offset)
    for index in range(32):
        digit = state[index >> 3] >> 4 * (index & 7 ^ 1) & 15
        store_u8(padded + index, load_u8(constant_address(b"0123456789abcdef") + digit))
    return make_text(padded, 32, True)


@unchecked
def _compressed(state: State, block: Address) -> State:
    a, b, c, d = state
    for step in range(64):
        if step < 16:
            mixed, word = b & c | ~b & d, step
        elif step < 32:
            mixed, word = d & b | ~d & c, 5 * step + 1
        elif step < 48:
            mixed, word = b ^ c ^ d, 3 * step + 5
        else:
            mixed, word = c ^ (b | ~d), 7 * step
        mixed += a + load_u32(constant_address(_SINES) + 4 * step) + load_u32(block + 4 * (word & 15))
        turned = (mixed & _WORD) << load_u8(constant_address(_TURNS) + (step >> 4 << 2 | step & 3))
        a, b, c, d = d, b + (turned | turned >> 32) & _WORD, b, c
    return state[0] + a & _WORD, state[1] + b & _WORD, state[2] + c & _WORD, state[3] + d & _WORD
