"""Reading the nested values in a text file's field, as Pig's Utf8StorageConverter does.

A *shape* has a letter for each field of a tuple: "n" if it is nested, else "s". An open tuple's is empty.
Malformed text gives None.
"""

from mapfold.plan.chains import row_logic


@row_logic
def _piece_end(text: str, start: int, closing: str) -> int:
    """The first comma or `closing` outside any brackets, or -1."""
    depth = 0
    for position in range(start, len(text)):
        character = text[position]
        if not depth and (character == "," or character == closing):
            return position
        if character in "([{":
            depth += 1
        elif character in ")]}":
            if not depth:
                break
            depth -= 1
    return -1


@row_logic
def _scan_tuple(text: str, start: int, shape: str, pieces: list[str]) -> int:
    """Add the fields of the tuple that opens at `start`. Gives where it closes, or -1."""
    while True:
        index = len(pieces)
        if not shape or shape[index] == "n":
            end = _piece_end(text, start + 1, ")")
        else:
            # Brackets mean nothing in a simple field.
            end = text.find(")" if index == len(shape) - 1 else ",", start + 1)
        if end < 0:
            return -1
        pieces.append(text[start + 1 : end])
        if index == len(shape) - 1:
            return text.find(")", end)
        if text[end] == ")":
            return -1 if shape else end
        start = end


@row_logic
def tuple_texts(text: str, shape: str) -> list[str] | None:
    """
    >>> tuple_texts("(a,{(1),(2)},)", "sns")
    ['a', '{(1),(2)}', '']
    """
    pieces: list[str] = []
    start = text.find("(")
    return None if start < 0 or _scan_tuple(text, start, shape, pieces) < 0 else pieces


@row_logic
def bag_texts(text: str, shape: str) -> list[list[str]] | None:
    rows: list[list[str]] = []
    position = text.find("{")
    while 0 <= position < len(text):
        if text[position] == "}":
            return rows
        if text[position] == "(":
            pieces: list[str] = []
            position = _scan_tuple(text, position, shape, pieces)
            if position < 0:
                break
            rows.append(pieces)
        position += 1
    return None


@row_logic
def map_texts(text: str) -> list[tuple[str, str | None]] | None:
    """
    >>> map_texts("[a#(1,2),b#]")
    [('a', '(1,2)'), ('b', None)]
    """
    entries: list[tuple[str, str | None]] = []
    start = text.find("[")
    if start < 0:
        return None
    if text.startswith("]", start + 1):
        return entries
    while text[start] != "]":
        mark = text.find("#", start)
        end = _piece_end(text, mark + 1, "]") if mark > start + 1 else -1
        if end < 0:
            return None
        entries.append((text[start + 1 : mark], text[mark + 1 : end] or None))
        start = end
    return entries
