"""Turning a plan's inputs into sources."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from mapfold.errors import BadPairError
from mapfold.plan.inputs import Input, Records, Text
from mapfold.storage.paths import find_files
from mapfold.storage.text import Split
from mapfold.task.sinks import RecordSink
from mapfold.task.sources import MemorySource, PageSource, Source, TextSource


def open_input(node: Input, scratch: str) -> list[Source]:
    node.claim()
    if isinstance(node, Text):
        return [
            TextSource([Split(file, 0, file.size) for file in find_files(node.pattern, scratch) if file.size])
        ]
    assert isinstance(node, Records)
    if isinstance(node.records, list | tuple | range):
        return [MemorySource(node.records)]
    if isinstance(node.records, Collection):
        return [MemorySource(list(node.records))]
    return _spool(node.records, scratch)


def _spool(stream: Iterable[Any], scratch: str) -> list[Source]:
    """Copy a stream to a record file. If a record does not pickle, it and the rest stay in memory."""
    records = iter(stream)
    in_hand: list[Any] = []

    def keyed() -> Iterator[tuple[None, Any]]:
        for record in records:
            in_hand.append(record)
            yield None, record
            in_hand.clear()

    file = RecordSink(scratch).open()
    try:
        file.write(keyed())
    except BadPairError:
        if not in_hand:
            raise
    pages = file.finish()
    return [PageSource.of(pages), MemorySource([*in_hand, *records], sum(page.pairs for page in pages))]


def joined(sources: Iterable[Source]) -> list[Source]:
    """Join neighbouring text sources, so that small files can share a task."""
    result: list[Source] = []
    for source in sources:
        if isinstance(source, TextSource) and result and isinstance(result[-1], TextSource):
            result[-1].splits.extend(source.splits)
        else:
            result.append(source)
    return result
