"""A query over files as a plan. Steps before the first that reads files run in place."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.core import Binding, Row, Step
from mapfold.languages.morel.library.distributed import Distributed
from mapfold.languages.morel.library.files import plan_of
from mapfold.languages.morel.library.values import Items
from mapfold.languages.morel.translation.emitter import tupled
from mapfold.languages.morel.translation.expressions import evaluated
from mapfold.languages.morel.translation.grouping import add_distinct, add_group
from mapfold.languages.morel.translation.joining import add_join, equalities
from mapfold.languages.morel.translation.pipelines import Pipeline
from mapfold.languages.morel.translation.queries import is_plain, is_streaming
from mapfold.languages.morel.translation.stages import Stage
from mapfold.languages.morel.types import BAG, LIST, Variable, resolved
from mapfold.plan.chains import chain, link, row_logic
from mapfold.plan.composing import then, union
from mapfold.plan.nodes import Node, Reduce
from mapfold.plan.operations.ordering import first
from mapfold.plan.operations.sampling import numbered


def lowered(query: core.Query, session: Any, known: Mapping[Binding, Any]) -> Any:
    lowering = _Lowering(session, known)
    for position, step in enumerate(query.steps):
        lowering.add(step, query.steps[position + 1 :])
    items = lowering.items()
    return bool(items) if query.is_test else items


@row_logic
def _survivors(entries: Iterator[tuple[int, Any]], keeps_matches: bool) -> Iterator[Any]:
    """Of equal rows, as many as `intersect` or `except` keeps. Ours are on side 0."""
    theirs, row = next(entries)
    total = 1
    for side, _ in entries:
        total += 1
        theirs += side
    for _ in range(min(total - theirs, theirs) if keeps_matches else total - 2 * theirs):
        yield row


def _keyed_by_row(rows: Pipeline, side: int) -> Node:
    def closing(stage: Stage) -> tuple[str, str]:
        keys = [stage.key(core.Use(binding), binding.type) for binding in rows.row.ordered]
        return tupled(keys or ["0"]), f"({side}, {rows.packed(stage)})"

    return rows.pairs("row keys", closing)


class _Lowering:
    """The rows so far are a `pipeline`'s or, while there is none, those of the `local` steps."""

    def __init__(self, session: Any, known: Mapping[Binding, Any]) -> None:
        self.session, self.known = session, known
        self.local: list[Step] = []
        self.pipeline: Pipeline | None = None
        self.row, self.is_ordered = Row({}), True

    def _evaluated(self, expression: core.Expression) -> Any:
        return evaluated(expression, self.session, self.known)

    def items(self) -> Items:
        if self.pipeline is None:
            return self._evaluated(core.Query(self.local))
        return Distributed(self.pipeline.rows(), self.is_ordered)

    def _pipeline(self, items: Items, pattern: core.Pattern, row: Row) -> Pipeline:
        """Of the items that match."""
        item = Binding("item", Variable())
        pipeline = Pipeline(self.session, self.known, plan_of(items), Row({"item": item}, is_atom=True))
        pipeline.add(Step(core.Match(pattern, core.Use(item)), row, BAG))
        return pipeline

    def _scan_of(self, items: Items) -> Step:
        return Step(core.Scan(self.row.pattern, core.Constant(items)), self.row, BAG)

    def _with_sources_known(self, operation: core.Operation) -> tuple[core.Operation, list[Items]]:
        if isinstance(operation, core.Combine):
            sources = [self._evaluated(operand) for operand in operation.operands]
            return operation._replace(operands=[core.Constant(each) for each in sources]), sources
        if isinstance(operation, core.Scan):
            if all(binding.is_global or binding in self.known for binding in core.free(operation.source)):
                source = self._evaluated(operation.source)
                return operation._replace(source=core.Constant(source)), [source]
        return operation, []

    def add(self, step: Step, following: Sequence[Step]) -> None:
        operation, sources = self._with_sources_known(step.operation)
        step, remote = (
            step._replace(operation=operation),
            [each for each in sources if isinstance(each, Distributed)],
        )
        if self.pipeline is None and not remote:
            self.local.append(step)
        elif (
            self.pipeline is None
            and not self.local
            and isinstance(operation, core.Scan)
            and _is_simple(operation)
        ):
            self.pipeline = self._pipeline(sources[0], operation.pattern, step.row)
        else:
            if self.pipeline is None:
                self.pipeline = Pipeline(self.session, self.known, plan_of(self.items()), self.row)
            if not self._extend(self.pipeline, step, sources, following):
                self.local, self.pipeline = [self._scan_of(list(self.items())), _in_memory(step)], None
        self.row = step.row
        # In a function that takes lists and bags alike, only the values tell which these are.
        is_open = resolved(step.ordering) not in (LIST, BAG)
        stays_ordered = self.is_ordered and all(each.is_ordered for each in remote)
        self.is_ordered = stays_ordered if is_open else resolved(step.ordering) is LIST

    def _extend(
        self, pipeline: Pipeline, step: Step, sources: list[Items], following: Sequence[Step]
    ) -> bool:
        """False for a step that has no plan, and so takes its rows in the calling process."""
        operation = step.operation
        if isinstance(operation, core.Scan):
            if operation.pair is not None:
                return False
            if sources and step.ordinal is None and self._join(pipeline, step, sources[0], following):
                return True
            if not is_streaming(operation):
                return False
        if isinstance(operation, core.Combine):
            return self._combine(
                pipeline, operation, sources, resolved(step.ordering) is not BAG and self.is_ordered
            )
        if step.ordinal is not None:
            pipeline.number(step.ordinal)
        match operation:
            case core.Group():
                if step.ordinal is not None and self.is_ordered:
                    # The rows are numbered again, which must not lose the first numbers.
                    pipeline.row = Row({**self.row.variables, " ordinal": step.ordinal})
                alone = core.Query([self._scan_of([]), step])
                add_group(pipeline, operation, step.row, self.is_ordered, lambda: self._evaluated(alone))
            case core.Order(key, of):
                pipeline.sort(lambda stage: stage.key(key, of), step.row)
            case core.Limit("take", amount):
                pipeline.restart(first(pipeline.rows(), max(self._evaluated(amount), 0)), step.row)
            case core.Limit(_, amount):
                later = link("if key >= {0}:", self._evaluated(amount), label="skip", may_drop=True)
                pipeline.restart(
                    then(numbered(pipeline.rows()), later, link("key, value = value"), keyed=False), step.row
                )
            case core.Through(pattern, function):
                items = self._evaluated(function)(self.items())
                self.local = [step._replace(operation=core.Scan(pattern, core.Constant(items)))]
                self.pipeline = (
                    self._pipeline(items, pattern, step.row) if isinstance(items, Distributed) else None
                )
            case _:
                pipeline.add(step)
        return True

    def _join(self, pipeline: Pipeline, step: Step, source: Items, following: Sequence[Step]) -> bool:
        scan = step.operation
        assert isinstance(scan, core.Scan)
        own = Row({binding.name: binding for binding in core.introduced(scan.pattern)})
        conditions = core.conjuncts(scan.condition)
        filters = takewhile(
            lambda later: isinstance(later.operation, core.Where) and not later.ordinal, following
        )
        for later in () if scan.side else filters:
            conditions += core.conjuncts(later.operation[0])  # type: ignore[arg-type]
        keys = equalities(conditions, set(self.row.ordered), set(own.ordered))
        if (scan.side and len(keys) < len(conditions)) or not (keys or isinstance(source, Distributed)):
            return False
        is_ordered = self.is_ordered and resolved(step.ordering) is not BAG
        add_join(pipeline, self._pipeline(source, scan.pattern, own), step, keys, is_ordered)
        return True

    def _combine(
        self, pipeline: Pipeline, operation: core.Combine, sources: list[Items], is_ordered: bool
    ) -> bool:
        row = self.row
        if operation.keyword == "union":
            if sources:
                pipeline.restart(union(pipeline.rows(), *map(plan_of, sources)), row)
        elif is_ordered or not all(is_plain(binding.type) for binding in row.ordered):
            return False
        if operation.is_distinct:
            add_distinct(pipeline, is_ordered)
        for source in sources if operation.keyword != "union" else ():
            theirs = Pipeline(self.session, self.known, plan_of(source), row)
            surviving = link(
                f"for value in {{0}}(value, {operation.keyword == 'intersect'}):",
                _survivors,
                label=operation.keyword,
            )
            sides = _keyed_by_row(pipeline, 0), _keyed_by_row(theirs, 1)
            pipeline.restart(Reduce(sides, chain(surviving), keyed=False), row)
        return True


def _in_memory(step: Step) -> Step:
    match operation := step.operation:
        case core.Scan(source=core.Constant(items)):
            operation = operation._replace(source=core.Constant(list(items)))
        case core.Combine(operands=operands):
            operation = operation._replace(
                operands=[
                    core.Constant(list(each[0])) for each in operands if isinstance(each, core.Constant)
                ]
            )
    return step._replace(operation=operation)


def _is_simple(scan: core.Scan) -> bool:
    return scan.condition is None and not scan.side
