"""Choosing, from `rows`, how one task's instance of a job takes its records and gives its pairs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from mapfold.languages.mrjob import protocol, rows
from mapfold.languages.mrjob.phases import Phase, protocol_of

if TYPE_CHECKING:
    from mapfold.languages.mrjob.job import MRJob

# By exact class: a subclass may read or write otherwise.
_PARSERS: dict[type, Callable[[str], rows.Pair]] = {
    protocol.TextValueProtocol: rows.parse_text_value,
    protocol.TextProtocol: rows.parse_text,
    protocol.JSONValueProtocol: rows.parse_json_value,
    protocol.JSONProtocol: rows.parse_json,
}
_PRINTERS: dict[type, rows.Convert] = {
    protocol.TextValueProtocol: rows.print_text_value,
    protocol.TextProtocol: rows.print_text,
    protocol.JSONValueProtocol: rows.print_json_value,
    protocol.JSONProtocol: rows.print_json,
}


class Link(NamedTuple):
    """How pairs pass from one phase to the next, in a form that `rows` describes.

    If they are shuffled, `place` gives the pair that stands for a line of bytes.
    """

    form: str
    is_shuffled: bool = False
    sorts_values: bool = False
    place: rows.Place = rows.ungrouped


INPUT, FILES, OUTPUT = Link("text"), Link("json"), Link("text", place=rows.as_output)


def links_of(job: "MRJob", phases: list[Phase]) -> list[Link]:
    """The link before each phase, and then the one after the last."""
    links = [FILES if phases[0].takes_files else INPUT]
    for at, phase in enumerate(phases[1:], 1):
        # A combiner lies inside a shuffle, so the links on its two sides are alike.
        sharing = [each for each in phases if each.number == phase.number and each.role != "mapper"]
        if phase.role == "mapper":
            links.append(_link(job, phases[at - 1], [phase]))
        else:
            links.append(links[-1] if phase != sharing[0] else _link(job, phases[at - 1], sharing))
    return [*links, OUTPUT]


def _link(job: "MRJob", writer: Phase, readers: list[Phase]) -> Link:
    is_shuffled = readers[0].role != "mapper"
    sorts_values = is_shuffled and bool(job.sort_values())
    protocols = [protocol_of(job, name) for name in (writer.writes, *(each.reads for each in readers))]
    has_command = any(each.command for each in readers)
    if not has_command and all(type(each) is protocol.JSONProtocol for each in protocols):
        return Link("json", is_shuffled, sorts_values)
    if not is_shuffled:
        return Link("bytes")
    if readers[-1].command or isinstance(protocols[-1], protocol.KeyAndValue):
        return Link("bytes", True, sorts_values, rows.by_first_field)
    if isinstance(protocols[-1], protocol.ValueOnly):
        return Link("bytes", True, True, rows.ungrouped)
    return Link("bytes", True, sorts_values, rows.by_first_field_if_any)


def packer(job: "MRJob", phase: Phase, after: Link) -> rows.Convert:
    """Turns a pair that the phase's methods give into one of the plan's."""
    if after.form == "json":
        if not after.is_shuffled:
            return rows.for_mapper
        return rows.for_sorting if after.sorts_values else rows.for_reducer
    writes = protocol_of(job, phase.writes)
    printer = _PRINTERS.get(type(writes)) if after.form == "text" else None
    return printer or rows.writing(writes.write, after.place)


def body(job: "MRJob", phase: Phase, before: Link, after: Link) -> rows.Function:
    """The function for the phase's records."""
    pack, reads = packer(job, phase, after), protocol_of(job, phase.reads)
    if phase.takes_files:
        return rows.mapping_files(phase.part("_raw"), pack)
    if phase.role == "mapper":
        if before.form == "text":
            unpack = rows.from_text(_PARSERS.get(type(reads)), reads.read)
        else:
            unpack = rows.as_is if before.form == "json" else rows.from_bytes(reads.read)
        return rows.mapping(unpack, phase.part() or rows.same_pair, pack)
    method = phase.part() or rows.same_pairs
    if before.form == "json":
        function = rows.reducing(method, pack)
        function = rows.reading_values(function) if before.sorts_values else function
    else:
        function = rows.reducing_lines(reads.read, method, pack, before.place is rows.by_first_field_if_any)
    # The shuffle sorts values only where no combiner comes between, and a combiner leaves few.
    return rows.sorting_values(function) if before.sorts_values and phase.step.has("combiner") else function
