"""The operators that need only a few lines."""

from mapfold.languages.relational.lowering.flows import Flow, Lowering, Needed, among
from mapfold.languages.relational.lowering.keys import ordering_key
from mapfold.languages.relational.lowering.loops import helper_for, is_streamed, open_loop
from mapfold.languages.relational.relations import (
    Cached,
    Explode,
    Filter,
    Limit,
    Pipe,
    Project,
    Relation,
    Shared,
    Sort,
    Union,
)
from mapfold.languages.relational.trees import columns_in, is_pure
from mapfold.plan.nodes import Map, Reduce
from mapfold.runtime.holding import one_at_a_time


def project_flow(lowering: Lowering, project: Project, needed: Needed) -> Flow:
    outputs = [(column, value) for column, value in project.outputs if column in needed]
    flow = lowering.flow(project.input, set(columns_in(*(value for _, value in outputs))))
    flow.row.values(value for _, value in outputs if not is_pure(value))
    flow.row = flow.row.defining(outputs)
    return flow


def explode_flow(lowering: Lowering, explode: Explode, needed: Needed) -> Flow:
    carried = among(explode.input.columns, needed)
    flow = lowering.flow(explode.input, {*carried, *columns_in(explode.items)})
    flow.note("explode", may_drop=True)
    code = flow.code
    flow.row.values(carried)  # once, and not for each item
    is_plain = not explode.keeps_empty and explode.position not in needed
    if is_plain and not explode.keeps_null:
        flow.row = flow.row.binding([explode.item], [open_loop(flow.row, explode.items, [code.leave])])
        return flow
    if is_plain and is_streamed(explode.items) and code.can_repeat:
        # A NULL array gets its own copy of what follows, so the loop over the items tests nothing.
        item, rest, known = code.variable(), code.variable(), code.known.copy()
        found = open_loop(flow.row, explode.items, [f"for {item} in (None,):", f" {rest}", code.leave])
        code.write(f"{item} = {found}")
        code.known = known
        code.repeat_rest(rest)
        flow.row = flow.row.binding([explode.item], [item])
        return flow
    row, items, call = helper_for(flow.row, explode.items)
    count, padding = row.code.fresh("0"), "yield None, None"
    with row.code.scope():
        item = open_loop(row, items, [*[padding] * explode.keeps_null, "return"])
        row.code.write(f"yield {item}, {count}", f"{count} += 1")
    if explode.keeps_empty:
        row.code.write(f"if {count} == 0: {padding}")
    item, position = code.variable(), code.variable()
    code.open(f"for {item}, {position} in {call()}")
    flow.row = flow.row.binding([explode.position or explode.item, explode.item], [position, item])
    return flow


def sort_flow(lowering: Lowering, sort: Sort, needed: Needed) -> Flow:
    carried = among(sort.columns, needed)
    source = lowering.flow(sort.input, {*carried, *columns_in(sort.keys)})
    keyed = source.emit(ordering_key(source.row, sort.keys), source.packed(carried))
    flow = lowering.stage([keyed], "sort", reduces=True)
    flow.code.open(f"for row in {flow.code.call(one_at_a_time, 'value')}")
    flow.gives_rows_per_key = True
    return flow.read_rows(carried, "row")


def limit_flow(lowering: Lowering, limit: Limit, needed: Needed) -> Flow:
    carried, count = among(limit.columns, needed), limit.offset + limit.count
    source = lowering.flow(limit.input, needed)
    node = source.close(carried)
    if isinstance(node, Reduce) and source.gives_rows_per_key:
        node = node._replace(leading_keys=count)
    rows = lowering.store.keep_first(node, count)
    if not limit.offset:
        return lowering.reading(rows, carried)
    flow = lowering.stage([rows.with_numbers()], "offset")
    flow.code.write(f"if key < {flow.code.captured(limit.offset)}: return")
    return flow.bind(carried, "value[1]")


def union_flow(lowering: Lowering, union: Union, needed: Needed) -> Flow:
    places = [at for at, column in enumerate(union.fields) if column in needed]
    chosen = [[each.columns[at] for at in places] for each in union.inputs]
    nodes = [lowering.flow(each, set(own)).close(own) for each, own in zip(union.inputs, chosen, strict=True)]
    return lowering.stage(nodes, "union").read_rows(among(union.fields, needed))


def pipe_flow(lowering: Lowering, pipe: Pipe, needed: Needed) -> Flow:
    from mapfold.plan.programs import Program, Writes

    source = lowering.flow(pipe.input, set(columns_in(pipe.line)))
    program = Program(
        pipe.command,
        ("/bin/sh", "-c", pipe.command),
        writes=Writes("values", any_ending=True),
        files=dict(pipe.files),
        borrows=pipe.folder,
        tasks=1 if _keeps_keys_together(pipe.input) else None,
    )
    lines = source.emit("None", source.row.value(pipe.line), keyed=False)
    flow = lowering.stage([Map((lines,), program, keyed=False)], "rows")
    flow.row = flow.row.binding([pipe.output], ["value"])
    return flow


def _keeps_keys_together(relation: Relation) -> bool:
    if isinstance(relation, Shared):
        return _keeps_keys_together(relation.relation)
    if isinstance(relation, Project | Filter | Explode | Limit | Cached):
        return _keeps_keys_together(relation.input)
    return isinstance(relation, Sort) and relation.together > 0
