"""Turns a pattern into a backtracking matcher, which tries the same things in the same order as `re`.

A choice is final, and costs nothing, when the next character rules out every other. Otherwise the matcher
pushes a frame: some variables and the label to resume at. Captures and counters are variables. Outside
loops every way forward assigns all later captures, so a frame needs none of them; inside a loop it holds
the outermost loop's captures and the counters of the loops around it.
"""

import re
from collections.abc import Callable
from functools import cache, reduce
from itertools import groupby
from typing import Literal

from mapfold.runtime.intrinsics import VECTOR, Address, wrap
from mapfold.runtime.markers import folded
from mapfold.runtime.regex import tree
from mapfold.runtime.regex.charsets import ANY, ASCII, END, WIDE, Chars, bitmap, is_bytewise, widened
from mapfold.runtime.regex.scanning import Mask
from mapfold.runtime.regex.source import Definitions, Flow, advance, indented
from mapfold.runtime.regex.tree import SUCCESS, Nodes, Outlook, groups_in, outlook

Mode = Literal["match", "fullmatch", "search"]

# (address, size, start, where a match may not end) to the start and end of each group; -1 where absent.
Matcher = Callable[[Address, int, int, int], tuple[int, ...]]

_LOOP_STACK_SIZE = 256 * 1024
_MOST_NODES = 2000
_UNBOUNDED = 1 << 62

_ANCHORS = {
    "start": "at == 0",
    "line_start": "at == 0 or load_u8(address + (at - 1)) == 10",
    "end": "at == size",
    "line_end": "at == size or load_u8(address + at) == 10",
    "last_line_end": "at == size or (at + 1 == size and load_u8(address + at) == 10)",
    "boundary": "is_boundary(address, at, size, {word})",
    # Before Python 3.14, \B does not match in an empty text.
    "inside": ("" if re.match(r"\B", "") else "size > 0 and ") + "not is_boundary(address, at, size, {word})",
}


@folded
def matcher_for(pattern: re.Pattern[str], mode: Mode) -> Matcher:
    return _generate(pattern, mode)


@cache
def _generate(pattern: re.Pattern[str], mode: Mode) -> Matcher:
    nodes = tree.parse(pattern)
    if sum(1 for _ in tree.walk(nodes)) > _MOST_NODES:
        raise tree.Unsupported("a very long regex")
    if mode == "fullmatch":
        nodes = (*nodes, tree.Anchor("end"))
    return _Writer().matcher(nodes, pattern.groups, mode == "search")


@folded
def run_class(pattern: re.Pattern[str]) -> tuple[Mask, bytes | None] | None:
    r"""Arguments for `scanning.runs`, if the matches are just the runs of a class, as for \w+ and \b\w+\b."""
    match tree.parse(pattern):
        case (tree.Repeat((tree.Character(chars),), 1, None, False),):
            pass
        case (
            tree.Anchor("boundary", word),
            tree.Repeat((tree.Character(chars),), 1, None, False),
            tree.Anchor("boundary"),
        ) if chars == word:
            pass
        case _:
            return None
    definitions = Definitions()
    return definitions[definitions.stops(chars)], None if is_bytewise(chars) else bitmap(chars)


def _marks(groups: list[int]) -> list[str]:
    return [f"{edge}_{group}" for group in groups for edge in ("open", "close")]


def _is_literal(node: tree.Node) -> bool:
    return isinstance(node, tree.Character) and node.chars.bit_count() == 1


class _Writer:
    def __init__(self) -> None:
        self.definitions = Definitions()
        self.flow = Flow()
        self.variables: list[str] = []
        self.loop_variables: list[str] | None = None  # None outside loops
        self.frames: dict[int, list[str]] = {}  # by the label that each resumes at
        self.stack_size = 0

    def matcher(self, nodes: Nodes, groups: int, is_search: bool) -> Matcher:
        marks = _marks(list(range(1, groups + 1)))
        self.sequence(nodes, SUCCESS)
        if is_search:
            self.flow.require("at != refused")
        release = ["shrink(stack, 0)"] if self.frames else []
        self.flow.leave(*release, f"return {', '.join(['start', 'at', *marks])}")

        attempt = ["at = start", "state = 0", *self.backtracking(self.flow.lines())]
        if is_search and nodes[:1] != (tree.Anchor("start"),):
            attempt = self.searching(nodes, attempt)
        body = [f"{name} = -1" for name in marks + self.variables if not name.startswith("top_")]
        if self.frames:
            body += [f"top = stack = allocate({self.stack_size + sum(map(self.frame_size, self.frames))})"]
            body += [f"{name} = stack" for name in self.variables if name.startswith("top_")]
        body += [*attempt, *release, f"return {(-1,) * (2 + len(marks))}"]
        header = ["@outlined", "@unchecked", "def find(address, size, start, refused):"]
        find: Matcher = self.definitions.define("find", "\n".join(header + indented(body)))
        return find

    def searching(self, nodes: Nodes, attempt: list[str]) -> list[str]:
        first = outlook(nodes, SUCCESS).chars
        before = self.definitions.skip(ANY & ~first, "start")
        if not first & END:
            before += ["if start >= size:", "    break"]
        after = ["if start >= size:", "    break", "poll()", "at = start"]
        leading = nodes
        while leading and isinstance(leading[0], tree.Group):
            leading = leading[0].body
        match leading[:1]:
            case (tree.Repeat((tree.Character(chars),), _, None),) if not any(
                isinstance(node, tree.Reference) for node in tree.walk(nodes)
            ):
                after += self.definitions.skip(chars)  # later starts in this run have nothing new to try
        after += ["start = at if at > start else step(address, start)"]
        return ["while True:", *indented(before + attempt + after)]

    # The stack

    def backtracking(self, attempt: list[str]) -> list[str]:
        if not self.frames:
            return attempt
        resume = ["if top == stack:", "    break", "poll()", "state = load_i64(top - 8)"]
        for index, (label, names) in enumerate(self.frames.items()):
            loads = [f"{name} = load_i64(top + {8 * slot})" for slot, name in enumerate(names)]
            resume += [f"{'elif' if index else 'if'} state == {label}:"]
            resume += indented([f"top -= {self.frame_size(label)}", *loads])
        return ["while True:", *indented(attempt + resume)]

    def frame_size(self, label: int) -> int:
        return 8 * (len(self.frames[label]) + 1)

    def push(self, label: int, *names: str) -> list[str]:
        """Statements after which failure resumes at `label`, with `at` and `names` as they are now."""
        self.frames[label] = ["at", *names, *(self.loop_variables or [])]
        values = [*self.frames[label], label]
        lines = [f"store_i64(top + {8 * slot}, {value})" for slot, value in enumerate(values)]
        lines += [f"top += {self.frame_size(label)}"]
        if self.loop_variables is not None:  # any other choice has at most one frame, with room reserved
            self.stack_size = _LOOP_STACK_SIZE
            lines += [f"if top - stack > {_LOOP_STACK_SIZE}:", "    bail()"]
        return lines

    def variable(self, kind: str) -> str:
        self.variables.append(f"{kind}_{len(self.variables)}")
        return self.variables[-1]

    def clear(self, nodes: Nodes) -> None:
        """Forget what abandoned attempts captured. In a loop, captures last from round to round."""
        if self.loop_variables is None:
            self.flow.add(*(f"{mark} = -1" for mark in _marks(groups_in(nodes))))

    # Nodes

    def sequence(self, nodes: Nodes, after: Outlook) -> None:
        outlooks = [after]
        for node in reversed(nodes[1:]):
            outlooks.append(outlook((node,), outlooks[-1]))
        steps = zip(nodes, reversed(outlooks), strict=False)
        for is_literal, run in groupby(steps, key=lambda step: _is_literal(step[0])):
            if is_literal:
                self.literal([node.chars for node, _ in run if isinstance(node, tree.Character)])
            else:
                for node, following in run:
                    self.node(node, following)

    def literal(self, characters: list[Chars]) -> None:
        data = "".join(chr(chars.bit_length() - 1) for chars in characters).encode("utf-8", "surrogatepass")
        self.flow.require(f"at + {len(data)} <= size")
        for offset in range(0, len(data), 8):
            piece = data[offset : offset + 8]
            loader = {1: "load_u8", 2: "load_u16", 4: "load_u32"}.get(len(piece), "load_i64")
            mask = f" & {(1 << 8 * len(piece)) - 1}" if len(piece) in (3, 5, 6, 7) else ""
            position = f"(at + {offset})" if offset else "at"
            self.flow.require(
                f"{loader}(address + {position}){mask} == {wrap(int.from_bytes(piece, 'little'))}"
            )
        self.flow.add(f"at += {len(data)}")

    def character(self, chars: Chars) -> None:
        self.flow.require(self.definitions.comes_next(chars))
        self.flow.add(advance(chars))

    def node(self, node: tree.Node, after: Outlook) -> None:
        match node:
            case tree.Character(chars):
                self.character(chars)
            case tree.Anchor(kind, word):
                self.flow.require(_ANCHORS[kind].format(word=word and self.definitions.table(word)))
            case tree.Group(number, body):
                self.flow.add(f"open_{number} = at")
                self.sequence(body, after)
                self.flow.add(f"close_{number} = at")
            case tree.Reference(group):
                self.flow.add(f"run = close_{group} - open_{group}")
                self.flow.require(
                    f"run <= size - at and not compare_bytes(address + open_{group}, address + at, run)"
                )
                self.flow.add("at += run")
            case tree.Branch(choices):
                self.branch(choices, after)
            case tree.Atomic(body):
                self.atomic(body)
            case tree.Look():
                self.look(node)
            case tree.Repeat():
                self.repeat(node, after)

    def choose(self, wanted: Chars, others: Chars, otherwise: int) -> None:
        """Go on if `wanted` comes next, and to `otherwise` if not, or if going on fails."""
        is_final = not wanted & others
        if not is_final or not widened(wanted) & others:
            wanted = widened(wanted)
        if wanted != ANY | END:
            self.flow.jump_unless(self.definitions.comes_next(wanted), otherwise)
        if not is_final:
            self.flow.add(*self.push(otherwise))

    def branch(self, choices: tuple[Nodes, ...], after: Outlook) -> None:
        done = self.flow.new_label()
        firsts = [outlook(choice, after).chars for choice in choices]
        for index, choice in enumerate(choices):
            otherwise = self.flow.new_label()
            is_last = index == len(choices) - 1
            if not is_last:
                self.choose(firsts[index], reduce(int.__or__, firsts[index + 1 :]), otherwise)
            self.clear((tree.Branch(choices[:index] + choices[index + 1 :]),))
            self.sequence(choice, after)
            if not is_last:
                self.flow.jump(done)
                self.flow.place(otherwise)
        self.flow.place(done)

    def atomic(self, body: Nodes) -> None:
        """Match `body`, and drop the frames that it leaves."""
        saved, frames_before = self.variable("top"), len(self.frames)
        fill_in = self.flow.reserve()
        self.sequence(body, SUCCESS)
        if len(self.frames) > frames_before:
            fill_in(f"{saved} = top")
            self.flow.add(f"top = {saved}")

    def look(self, node: tree.Look) -> None:
        chars = tree.single_class(node.body)
        if chars is not None and node.back <= 1:
            test = self.definitions.comes_next(chars)
            if node.back:
                test = f"(at > 0 and is_member(address + (at - 1), {self.definitions.table(chars)}))"
            self.flow.require(f"not {test}" if node.is_negated else test)
            return
        saved, passed = self.variable("top" if node.is_negated else "origin"), self.flow.new_label()
        self.flow.add(*([f"{saved} = top", *self.push(passed)] if node.is_negated else [f"{saved} = at"]))
        if node.back:
            self.flow.add(f"at = step_back(address, at, {node.back})")
            self.flow.require("at >= 0")
        self.atomic(node.body)
        if node.is_negated:
            self.flow.leave(f"top = {saved}", "break")
            self.flow.place(passed)
        else:
            self.flow.add(f"at = {saved}")

    # Repeats

    def repeat(self, node: tree.Repeat, after: Outlook) -> None:
        chars = tree.single_class(node.body)
        if node.high == 0:
            return
        if (node.low, node.high) == (0, 1):
            self.branch(((), node.body) if node.is_lazy else (node.body, ()), after)
        elif chars is None:
            self.loop(node, after)
        elif node.low == node.high or not chars & after.chars:
            self.longest_run(chars, node.low, node.high)
        elif node.low and after.boundary_of and not chars & ~after.boundary_of:
            self.longest_run(chars, node.low, node.high)
        elif node.is_lazy and node.high is None:
            self.lazy_run(chars, node.low, after)
        elif node.is_lazy:
            self.loop(node, after)
        elif after.is_certain:
            self.longest_run(chars, node.low, node.high)
        else:
            self.greedy_run(chars, node.low, node.high, after)

    def longest_run(self, chars: Chars, low: int, high: int | None) -> None:
        if high is None and (low <= 1 or not chars & WIDE):
            self.flow.add(*([f"run = at + {low}"] if low else []), *self.definitions.skip(chars))
            if low:
                self.flow.require("at >= run")
        elif high is None:
            self.longest_run(chars, low, low)
            self.longest_run(chars, 0, None)
        elif low == high <= 1:
            if low:
                self.character(chars)
        else:
            self.counted_run(chars, low, high)

    def counted_run(self, chars: Chars, low: int, high: int) -> None:
        slowly = f"at = skip_counted(address, at, size, {self.definitions.table(chars)}, {low}, {high})"
        if high >= VECTOR:
            self.flow.add(slowly)
        else:
            self.flow.add(
                f"run = trailing_zeros({self.definitions.stops(chars & ASCII)}(address + at))",
                "run = select(run < size - at, run, size - at)",
                f"if run >= {high}:",
                f"    at += {high}",
                *(["elif load_u8(address + (at + run)) >= 0x80:", f"    {slowly}"] if chars & WIDE else []),
                "else:",
                f"    at = select(run < {low}, -1, at + run)",
            )
        self.flow.require("at >= 0")

    def lazy_run(self, chars: Chars, low: int, after: Outlook) -> None:
        """Move from one place where the rest could start to the next."""
        self.longest_run(chars, low, low)
        scan, longer, done = self.flow.here(), self.flow.new_label(), self.flow.new_label()
        self.flow.add(*self.definitions.skip(chars & ~after.chars), *self.push(longer))
        self.flow.jump(done)
        self.flow.place(longer)
        self.character(chars)
        self.flow.jump(scan)
        self.flow.place(done)

    def greedy_run(self, chars: Chars, low: int, high: int | None, after: Outlook) -> None:
        """Take the longest run, then move back from one place where the rest could start to the next."""
        floor = self.variable("floor")
        self.longest_run(chars, low, low)
        self.flow.add(f"{floor} = at")
        self.longest_run(chars, 0, None if high is None else high - low)
        shorter, done = self.flow.new_label(), self.flow.new_label()
        wanted = after.chars & chars
        self.flow.jump_unless(f"not {self.definitions.comes_next(widened(after.chars))}", done)
        self.flow.place(shorter)
        if wanted.bit_count() == 1 and wanted & ASCII:
            self.flow.add(f"at = last_byte(address, {floor}, at - 1, {wanted.bit_length() - 1})")
        else:
            self.flow.add(f"at = last_member(address, {floor}, at - 1, {self.definitions.table(wanted)})")
        self.flow.require(f"at >= {floor}")
        self.flow.place(done)
        self.flow.add(*self.push(shorter, floor))

    def loop(self, node: tree.Repeat, after: Outlook) -> None:
        self.clear(node.body)
        outer = self.loop_variables
        count, last = self.variable("count"), self.variable("last")
        self.loop_variables = [*(outer or _marks(groups_in(node.body))), count, last]
        entering = outlook(node.body, after).chars
        self.flow.add(f"{count} = 0", f"{last} = -1")
        head = self.flow.here()
        self.flow.add("poll()")
        body, done = self.flow.new_label(), self.flow.new_label()
        if node.low:
            self.flow.jump_unless(f"{count} >= {node.low}", body)
        # As in `re`, a round that matched nothing is the last.
        may_repeat = f"{count} < {node.high or _UNBOUNDED} and at != {last}"
        if node.is_lazy:
            again = self.flow.new_label()
            self.choose(after.chars, entering, again)
            self.flow.jump(done)
            self.flow.place(again)
            self.flow.require(may_repeat)
        else:
            self.flow.jump_unless(may_repeat, done)
            self.choose(entering, after.chars, done)
        self.flow.add(f"{last} = at")
        self.flow.place(body)
        self.flow.add(f"{count} += 1")
        self.sequence(node.body, Outlook(entering | after.chars, after.is_certain and node.low <= 1))
        self.flow.jump(head)
        self.flow.place(done)
        self.loop_variables = outer
