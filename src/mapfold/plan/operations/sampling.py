"""Sampling by a hash of each element's position, which does not depend on how the work is divided."""

from zlib import crc32

from mapfold.plan.chains import link, row_logic
from mapfold.plan.composing import then
from mapfold.plan.nodes import Barrier, Node, Store


def numbered(node: Node) -> Node:
    """Each of the node's pairs as the value of its position."""
    return Barrier((node,), _number, "a stored copy, numbered", keyed=True)


def _number(store: Store, node: Node) -> Node:
    return store.keep(node).with_numbers()


@row_logic
def _scrambled(word: int) -> int:
    """A permutation of 32-bit words. No product passes 63 bits, so it stays native."""
    word = (word ^ word >> 16) * 0x7FEB352D & 0xFFFFFFFF
    word = (word ^ word >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    return word ^ word >> 16


@row_logic
def _draw(position: int, salt: int) -> int:
    return _scrambled(_scrambled(position & 0xFFFFFFFF) ^ _scrambled(position >> 32 ^ salt))


def sampled(node: Node, fraction: float, seed: int) -> Node:
    salt, bound = crc32(str(seed).encode()), round(fraction * (1 << 32))
    test = link("if {0}(key, {1}) < {2}:", _draw, salt, bound, label="sample", may_drop=True)
    return then(numbered(node), test, link("key, value = value"), keyed=node.keyed)
