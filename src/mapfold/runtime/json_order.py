"""Text that sorts as a key's JSON does, and is equal when that is. A plain word stands for itself.

Dropping a string's quotes keeps its order, except that a space or "!" sorts before the closing quote. So a
string with one after its plain start moves to just before that start. Other keys come after all strings.
"""

import json
import re

# Characters that JSON writes as themselves, and that sort after its closing quote.
PLAIN = re.compile(r"[#-\[\]-~]+")
# Above any character of JSON text.
HIGH = "\x7f"


def sortable_text(text: str) -> str:
    """The stand-in for a string.

    >>> sorted(["a", "a b", "é"], key=sortable_text)
    ['é', 'a b', 'a']
    """
    start = PLAIN.match(text)
    end = start.end() if start else 0
    if start and end == len(text):
        return text
    body = json.dumps(text)[1:]
    if start and text[end] in " !":
        return body[: end - 1] + chr(ord(body[end - 1]) - 1) + HIGH + body[end:]
    return body
