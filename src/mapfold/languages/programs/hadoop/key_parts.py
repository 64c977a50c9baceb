"""The options of Hadoop's key-field partitioner and comparator, which are modelled on those of `sort`."""

import re

from mapfold.errors import UsageError
from mapfold.plan.programs import KeyPart

_POSITION = r"([0-9]{1,9})(?:\.([0-9]{1,9}))?([nr]*)"
_OPTION = re.compile(rf"\s*(?:-k\s*{_POSITION}(?:,{_POSITION})?|-(n|r|nr))(?=\s|$)")


def key_parts(options: str) -> tuple[KeyPart, ...]:
    """
    >>> [part[:] for part in key_parts("-k2,2nr -k1.3 -r")]
    [(2, 1, 2, 0, True, True), (1, 3, 0, 0, False, True)]
    """
    parts, general, at = [], "", 0
    while options[at:].strip():
        found = _OPTION.match(options, at)
        if not found or any(found[group] and not int(found[group]) for group in (1, 2)):
            raise UsageError(
                f"cannot read the key options {options!r}: write -n, -r, -nr or "
                "-kFIELD[.BYTE][,FIELD[.BYTE]], counting from 1, with n or r after a position"
            )
        field, byte, flags, last_field, last_byte, more_flags, general_flags = found.groups("")
        if field:
            part = KeyPart(int(field), int(byte or 1), int(last_field or 0), int(last_byte or 0))
            parts.append((part, flags + more_flags))
        general, at = general + general_flags, found.end()
    if general and not parts:
        parts.append((KeyPart(), ""))
    return tuple(
        part._replace(is_numeric="n" in (flags or general), is_reversed="r" in (flags or general))
        for part, flags in parts
    )
