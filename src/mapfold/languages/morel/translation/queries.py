"""Translating a query to nested loops. A step that needs all its input ends them, and starts others."""

from collections.abc import Sequence

from mapfold.languages.morel import core
from mapfold.languages.morel.core import Row, Step
from mapfold.languages.morel.library.lists import combined
from mapfold.languages.morel.library.values import Remote
from mapfold.languages.morel.translation.emitter import tupled
from mapfold.languages.morel.translation.functions import FunctionTranslator
from mapfold.languages.morel.translation.patterns import Subject
from mapfold.languages.morel.types import (
    COLLECTION,
    Applied,
    Type,
    Variable,
    has_reals,
    parts_of,
    resolved,
)

# CPython allows 20 nested loops in a function.
_MOST_LOOPS = 15
_Place = tuple[int, int]


def is_plain(of: Type) -> bool:
    """Whether its values are only tuples and scalars, of bounded depth."""
    of = resolved(of)
    if isinstance(of, Applied):
        if (
            of.family is COLLECTION
            or of.family.is_recursive
            or of.family.name in ("->", "vector", "descending", "doc")
        ):
            return False
        payloads = [constructor.payload_in(of) for constructor in of.family.constructors]
        return all(payload is None or is_plain(payload) for payload in payloads)
    return not isinstance(of, Variable) and all(map(is_plain, parts_of(of)))


def is_own_key(of: Type) -> bool:
    """Whether its values can be hashed and sorted as they are."""
    return is_plain(of) and not has_reals(of)


def is_streaming(operation: core.Operation) -> bool:
    if isinstance(operation, core.Scan):
        return operation.side in ("", "left")
    return isinstance(operation, core.Match | core.Where)


class QueryTranslator(FunctionTranslator):
    def query(self, query: core.Query) -> str:
        if self.frame.loops > _MOST_LOOPS // 2:
            name = self.fresh("query")
            with self.definition(name, []):
                self.emit(f"return {self.query(query)}")
            return f"{name}()"
        result, (query, suspects) = self.fresh("result"), self._with_sources_evaluated(query)
        if not suspects:
            self.loops(query, result)
            return result
        from mapfold.languages.morel.translation.deferring import Deferred

        variables = [binding for binding in core.free(query) if not binding.is_global]
        lowered = self.constant(Deferred(query, variables, self.session), "lowered")
        with self.block(f"if {' or '.join(f'is_remote({name})' for name in suspects)}:"):
            self.emit(f"{result} = {lowered}({', '.join(map(self.name, variables))})")
        with self.block("else:"):
            self.loops(query, result)
        return result

    def _with_sources_evaluated(self, query: core.Query) -> tuple[core.Query, list[str]]:
        """Also gives the names of the sources that may turn out to be files."""
        own, steps, suspects = set(core.introduced(query)), list[Step](), list[str]()

        def evaluated(source: core.Expression, is_first: bool) -> core.Expression:
            if not self._may_be_remote(source, is_first) or own.intersection(core.free(source)):
                return source
            binding = core.Binding("source", Variable())
            self.bind(binding, self.value(source))
            suspects.append(self.name(binding))
            return core.Use(binding)

        for step in query.steps:
            operation = step.operation
            if isinstance(operation, core.Scan):
                operation = operation._replace(source=evaluated(operation.source, not steps))
            elif isinstance(operation, core.Combine):
                operation = operation._replace(
                    operands=[evaluated(each, False) for each in operation.operands]
                )
            steps.append(step._replace(operation=operation))
        return core.Query(steps, query.is_test), suspects

    def _may_be_remote(self, source: core.Expression, is_first: bool) -> bool:
        """Any source but the first is evaluated early only if that is harmless, or it names files."""
        match source := core.settled(source):
            case core.Items():
                return False
            case core.Constant(value):
                return isinstance(value, Remote)
            case core.Use(binding):
                return not self.is_known(binding) or isinstance(self.value_of(binding), Remote)
            case core.Field(subject) if isinstance(core.settled(subject), core.Use | core.Field):
                return True
        return is_first or any(
            (isinstance(node, core.Member) and node.builtin.name.startswith("Mapfold."))
            or (
                isinstance(node, core.Use)
                and node.binding.is_global
                and isinstance(node.binding.value, Remote)
            )
            for node in core.walk(source)
        )

    def loops(self, query: core.Query, result: str) -> None:
        self.emit(f"{result} = {'False' if query.is_test else '[]'}")
        self.start_counting(query.steps)
        start, first_line, row = self.place, len(self.lines), Row({})
        for step in query.steps:
            if self.frame.loops >= _MOST_LOOPS:
                self.scan_rows(row, self._gathered(start, first_line, self.value(row.expression)))
            if is_streaming(step.operation):
                self.stream(step)
            else:
                self.count(step.ordinal)
                self._break(step, row, start, first_line)
            row = step.row
        if query.is_test:
            self.emit(f"{result} = True")
            self._leave_loops(start, result)
        else:
            self.emit(f"{result}.append({self.value(row.expression)})")
        self.close(start)

    def _leave_loops(self, start: _Place, condition: str) -> None:
        """Break from each loop that is open, innermost first."""
        indent, exit_line = self.indent, "break"
        for line in reversed(list(self.lines)):
            depth = len(line) - len(line.lstrip())
            if start[0] <= depth < indent:
                indent = depth
                if line.startswith("for ", depth):
                    self.emit(exit_line)
                    self.indent, exit_line = depth, f"if {condition}: break"
            if indent == start[0]:
                return

    def start_counting(self, steps: Sequence[Step]) -> None:
        for step in steps:
            for counter in (
                step.ordinal,
                step.operation.pair if isinstance(step.operation, core.Scan) else None,
            ):
                if counter is not None:
                    self.emit(f"{self.name(counter)} = -1")

    def count(self, counter: core.Binding | None) -> None:
        if counter is not None:
            self.emit(f"{self.name(counter)} += 1")

    def bind_row(self, row: Row, code: str) -> None:
        whole = self.held(code)
        for position, binding in enumerate(row.ordered):
            self.bind(binding, whole if row.is_atom else f"{whole}[{position}]")

    def scan_rows(self, row: Row, rows: str) -> None:
        self.bind_row(row, self._loop_over(rows))

    def _loop_over(self, items: str) -> str:
        item = self.fresh("item")
        self.open(f"for {item} in {items}:")
        return item

    def stream(self, step: Step) -> None:
        self.count(step.ordinal)
        match step.operation:
            case core.Where(condition):
                if not core.is_constant(condition, True):
                    self.open(f"if {self.value(condition)}:")
            case core.Match(pattern, value):
                self.open_match(pattern, self.subject(value))
            case core.Scan(side="") as scan:
                self._open_scan(scan)
            case core.Scan() as scan:
                matches, place = self.held("[]", "matches"), self.place
                self._open_scan(scan)
                self.emit(
                    f"{matches}.append({tupled([f'(1, {self.name(old)})' for old, _ in scan.optional])})"
                )
                self.close(place)
                item = self._loop_over(f"{matches} or [{tupled(['NONE'] * len(scan.optional))}]")
                for position, (_, optional) in enumerate(scan.optional):
                    self.bind(optional, f"{item}[{position}]")

    def _open_scan(self, scan: core.Scan, item: Subject | None = None) -> None:
        source = core.settled(scan.source)
        if item is None and isinstance(source, core.Items) and len(source.items) == 1:
            item = self.subject(source.items[0])
        elif item is None:
            item = self._loop_over(self.value(source))
        self.open_match(scan.pattern, item)
        if scan.condition is not None:
            self.count(scan.pair)
            self.open(f"if {self.value(scan.condition)}:")

    def _before_loops(self, start: _Place, first_line: int, code: str) -> str:
        name = self.fresh("rows")
        self.lines.insert(first_line, f"{' ' * start[0]}{name} = {code}")
        return name

    def _gathered(self, start: _Place, first_line: int, code: str) -> str:
        """Ends the loops, and names a list of what `code` was in each round."""
        rows = self._before_loops(start, first_line, "[]")
        self.emit(f"{rows}.append({code})")
        self.close(start)
        return rows

    def _break(self, step: Step, row: Row, start: _Place, first_line: int) -> None:
        operation = step.operation
        if isinstance(operation, core.Group):
            self._group(operation, start, first_line)
            return
        whole = self.value(row.expression)
        if isinstance(operation, core.Order):
            key = self.value(operation.key)
            whole = f"({f'frozen({key})' if has_reals(operation.type) else key}, {whole})"
        rows = self._gathered(start, first_line, whole)
        match operation:
            case core.Order():
                self.scan_rows(row, f"in_order({rows})")
            case core.Limit(keyword, amount):
                count = f"max({self.value(amount)}, 0)"
                self.scan_rows(row, f"{rows}[:{count}]" if keyword == "take" else f"{rows}[{count}:]")
            case core.Combine(keyword, is_distinct, operands):
                others = ", ".join(self.values(operands))
                self.scan_rows(
                    row, f"{self.constant(combined)}({keyword!r}, {is_distinct}, {rows}, [{others}])"
                )
            case core.Through(pattern, function, span):
                self.open_match(pattern, self._loop_over(self.at(span, f"{self.value(function)}({rows})")))
            case core.Scan():
                self._outer_join(operation, row, step.row, rows, start)

    def _outer_join(self, scan: core.Scan, before: Row, after: Row, lefts: str, start: _Place) -> None:
        rights, joined = self.held(f"list({self.value(scan.source)})"), self.held("[]", "joined")
        unmatched = self.held(f"[True] * len({rights})", "unmatched")
        original = {optional: binding for binding, optional in scan.optional}
        own = core.introduced(scan.pattern)

        def add_row(missing: Sequence[core.Binding]) -> None:
            parts = [
                self.name(each) if each not in original else "NONE" if original[each] in missing
                else f"(1, {self.name(original[each])})"
                for each in after.ordered
            ]  # fmt: skip
            self.emit(f"{joined}.append({parts[0] if after.is_atom else tupled(parts)})")

        self.scan_rows(before, lefts)
        count, place = self.held(f"len({joined})"), self.place
        pair = self._loop_over(f"enumerate({rights})")
        self._open_scan(scan, f"{pair}[1]")
        self.emit(f"{unmatched}[{pair}[0]] = False")
        add_row([])
        self.close(place)
        if scan.side == "full":
            self.open(f"if len({joined}) == {count}:")
            add_row(own)
        self.close(start)
        pair = self._loop_over(f"zip({unmatched}, {rights})")
        self.open(f"if {pair}[0]:")
        self.open_match(scan.pattern, f"{pair}[1]")
        add_row(before.ordered)
        self.close(start)
        self.scan_rows(after, joined)

    def _group(self, group: core.Group, start: _Place, first_line: int) -> None:
        """Each group is its keys, and a list of arguments for each aggregate."""
        empty = "".join([", []"] * len(group.aggregates))
        for binding, expression in group.keys:
            self.bind(binding, self.value(expression))
        keys = tupled([self.name(binding) for binding, _ in group.keys])
        groups = self._before_loops(start, first_line, "{}" if group.keys else f"{{(): ((){empty},)}}")
        are_plain = all(is_own_key(each.type) for each, _ in group.keys)
        key, entry = self.held(keys if are_plain else f"frozen({keys})"), self.fresh("group")
        self.emit(f"if {key} not in {groups}: {groups}[{key}] = ({keys}{empty},)")
        self.emit(f"{entry} = {groups}[{key}]")
        for position, aggregate in enumerate(group.aggregates, 1):
            self.emit(f"{entry}[{position}].append({self.value(aggregate.argument)})")
        self.close(start)
        entry = self._loop_over(f"{groups}.values()")
        for position, (binding, _) in enumerate(group.keys):
            self.bind(binding, f"{entry}[0][{position}]")
        for position, aggregate in enumerate(group.aggregates, 1):
            self.aggregate(aggregate, f"{entry}[{position}]")

    def aggregate(self, aggregate: core.Aggregate, arguments: str) -> None:
        if aggregate.function is not None:
            collection = core.Binding("arguments", Variable())
            self.bind(collection, arguments)
            arguments = self.value(core.Call(aggregate.function, core.Use(collection), aggregate.span))
        self.bind(aggregate.result, arguments)
