"""A function that `kernels.keys` replaces in native code."""

from collections.abc import Callable

_INVERTED = bytes(range(255, -1, -1))


def key_as_text(key: object, reverse: bool, encode: Callable[[object], bytes]) -> str:
    """A string with a character for each byte of the key's element, so that it sorts as the key does.

    No element begins with another, so inverting the bytes reverses the order. `encode` is
    `storage.keys.encode_element`, which the runtime cannot import.
    """
    element = encode(key)
    return (element.translate(_INVERTED) if reverse else element).decode("latin-1")
