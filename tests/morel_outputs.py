"""Comparing what Morel prints as its own test runner does: white space and a bag's order do not count."""

import re
from itertools import pairwise

_TOKEN = re.compile(r'"(?:[^"\\]|\\\^.|\\.)*"|`[^`]*`|[^\s"`,()\[\]{}=:]+|\S')
_COMPLAINT = re.compile(r"\S+:[\d.-]+ (Error|Warning):.*(\n  raised at: .*)?")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def _nested(tokens, closer=None):
    """Brackets become lists that begin with the opener and hold a list for each part between commas."""
    parts = [[]]
    for token in tokens:
        if token == closer:
            break
        if token == "," and closer:
            parts.append([])
        else:
            parts[-1].append([token, *_nested(tokens, _CLOSERS[token])] if token in _CLOSERS else token)
    return parts


def _with_bags_sorted(value, of):
    """Both are lists of tokens and brackets."""
    if "->" in of or not value:
        return value
    if "*" in of:
        fields = [list(field) for field in _split(of, "*")]
    elif len(of) == 1 and isinstance(of[0], list):
        if of[0][0] == "(":
            return _with_bags_sorted(value, of[0][1])
        fields = [field[2:] for field in of[0][1:]]
    elif of[-1] in ("list", "bag") and isinstance(value[-1], list):
        if value[-1][0] == "(":
            return _with_bags_sorted(value[-1][1], of)
        items = [_with_bags_sorted(item, of[:-1]) for item in value[-1][1:]]
        return [*value[:-1], ["[", *(sorted(items, key=repr) if of[-1] == "bag" else items)]]
    elif of[-1] == "option" and value[0] == "SOME":
        return ["SOME", _with_bags_sorted(value[1:], of[:-1])]
    else:
        return value
    if not isinstance(value[-1], list) or len(value[-1]) != len(fields) + 1:
        return value
    return [*value[:-1], [_with_bags_sorted(*pair) for pair in zip(value[-1][1:], fields, strict=True)]]


def _split(tokens, separator):
    ends = [-1, *[at for at, token in enumerate(tokens) if token == separator], len(tokens)]
    return [tokens[start + 1 : end] for start, end in pairwise(ends)]


def canonical(output):
    """Of a complaint only its severity is kept, and of an exception only its name."""
    output = _COMPLAINT.sub(r"\1", output)
    output = re.sub(r"(uncaught exception \w+).*(\n  raised at: .*)?", r"\1", output)
    entries = []
    for entry in re.split(r"^(?=val )", output, flags=re.MULTILINE):
        (tokens,) = _nested(iter(_TOKEN.findall(entry)))
        if tokens[2:3] == ["="] and ":" in tokens:
            colon = tokens.index(":")
            tokens = [tokens[:3], _with_bags_sorted(tokens[3:colon], tokens[colon + 1 :]), tokens[colon:]]
        entries.append(tokens)
    return entries
