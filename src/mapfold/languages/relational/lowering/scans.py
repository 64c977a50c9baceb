"""The leaves. Their columns are only defined here, so a row pays for those that it gets to."""

import itertools
import operator
from functools import partial
from typing import Any

from mapfold.languages.relational.casts import apply
from mapfold.languages.relational.datatypes import ANY, struct
from mapfold.languages.relational.expressions import Case, Column, Compare, Expression, Literal, call
from mapfold.languages.relational.lowering.flows import Flow, Lowering, Needed, among
from mapfold.languages.relational.python_values import members_of
from mapfold.languages.relational.relations import DatasetScan, ParquetScan, TextScan, Values
from mapfold.plan.inputs import ParquetFiles, Records, Text
from mapfold.plan.nodes import Node
from mapfold.runtime.fields import cut, field_of
from mapfold.storage.formats.lines import Lines


def text_flow(lowering: Lowering, scan: TextScan, needed: Needed) -> Flow:
    syntax: Any = scan.syntax
    if scan.header_lines:
        from mapfold.storage.formats.csv_heads import AfterHeader

        syntax = AfterHeader(scan.header_lines, scan.syntax or Lines())
    flow, line = _of_files(lowering, Text(scan.paths, syntax, scan.decoding), scan.path)
    count = max((at + 1 for at, column in enumerate(scan.fields) if column in needed), default=0)
    fields: list[Expression]
    if scan.delimiter is None:
        is_null = Compare("=", line, Literal(scan.null_text, ANY))
        fields = [line if scan.null_text is None else Case(((is_null, Literal(None, ANY)),), line, ANY)]
        fields += [Literal(None, ANY)] * len(scan.fields)
    else:
        pieces = apply(cut, ANY, line, scan.delimiter, count)
        fields = [
            call(field_of, ANY, pieces, Literal(at, ANY), Literal(scan.null_text, ANY), strict=False)
            for at in range(count)
        ]
        if count:
            flow.row.value(pieces)  # before any branch, so that a line is cut once
    flow.row = flow.row.defining(zip(scan.fields, fields, strict=False))
    return flow


def parquet_flow(lowering: Lowering, scan: ParquetScan, needed: Needed) -> Flow:
    from mapfold.languages.relational.parquet import DeclaredTable, codes_of, from_parts

    columns = among(scan.fields, needed)
    opener = partial(DeclaredTable, [(column.name, column.type) for column in columns])
    flow, record = _of_files(lowering, ParquetFiles(scan.paths, None, opener), scan.path)
    parts = (apply(operator.getitem, ANY, record, str(number)) for number in itertools.count())
    values = [from_parts([next(parts) for _ in codes_of(each.type)], each.type) for each in columns]
    flow.row = flow.row.defining(zip(columns, values, strict=True))
    return flow


def _of_files(lowering: Lowering, files: Text | ParquetFiles, path: Column | None) -> tuple[Flow, Column]:
    flow, record = lowering.stage([files], "scan"), Column("record", ANY)
    flow.row = flow.row.binding([record, path or Column("path", ANY)], ["value", "key"])
    return flow, record


def dataset_flow(lowering: Lowering, scan: DatasetScan, node: Node) -> Flow:
    flow, element = lowering.stage([node], "scan"), Column("element", ANY)
    members = members_of(element, struct((column.name, column.type) for column in scan.fields))
    row = flow.row.binding([element], [flow.code.fresh("(key, value)") if node.keyed else "value"])
    flow.row = row.defining(zip(scan.fields, members, strict=True))
    return flow


def values_flow(lowering: Lowering, values: Values, needed: Needed) -> Flow:
    flow = lowering.stage([Records(list(values.rows))], "values")
    places = [at for at, column in enumerate(values.fields) if column in needed]
    flow.row = flow.row.binding(
        among(values.fields, needed), [flow.code.fresh(f"value[{at}]") for at in places]
    )
    return flow
