"""Hadoop's job properties, under their present and their older names."""

import re
from collections.abc import Iterable

from mapfold.errors import UsageError

_OLDER_NAMES = {
    "fs.defaultFS": "fs.default.name",
    "mapreduce.input.fileinputformat.input.dir.recursive": "mapred.input.dir.recursive",
    "mapreduce.input.fileinputformat.inputdir": "mapred.input.dir",
    "mapreduce.input.fileinputformat.split.minsize": "mapred.min.split.size",
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator": "key.value.separator.in.input.line",
    "mapreduce.input.lineinputformat.linespermap": "mapred.line.input.format.linespermap",
    "mapreduce.input.linerecordreader.line.maxlength": "mapred.linerecordreader.maxlength",
    "mapreduce.job.id": "mapred.job.id",
    "mapreduce.job.maps": "mapred.map.tasks",
    "mapreduce.job.name": "mapred.job.name",
    "mapreduce.job.output.key.class": "mapred.output.key.class",
    "mapreduce.job.output.key.comparator.class": "mapred.output.key.comparator.class",
    "mapreduce.job.output.value.class": "mapred.output.value.class",
    "mapreduce.job.queuename": "mapred.job.queue.name",
    "mapreduce.job.reduces": "mapred.reduce.tasks",
    "mapreduce.map.input.file": "map.input.file",
    "mapreduce.map.input.length": "map.input.length",
    "mapreduce.map.input.start": "map.input.start",
    "mapreduce.map.maxattempts": "mapred.map.max.attempts",
    "mapreduce.map.output.key.class": "mapred.mapoutput.key.class",
    "mapreduce.map.output.key.field.separator": "map.output.key.field.separator",
    "mapreduce.map.output.value.class": "mapred.mapoutput.value.class",
    "mapreduce.output.fileoutputformat.compress": "mapred.output.compress",
    "mapreduce.output.fileoutputformat.compress.codec": "mapred.output.compression.codec",
    "mapreduce.output.fileoutputformat.outputdir": "mapred.output.dir",
    "mapreduce.output.textoutputformat.separator": "mapred.textoutputformat.separator",
    "mapreduce.partition.keycomparator.options": "mapred.text.key.comparator.options",
    "mapreduce.partition.keypartitioner.options": "mapred.text.key.partitioner.options",
    "mapreduce.reduce.maxattempts": "mapred.reduce.max.attempts",
    "mapreduce.task.attempt.id": "mapred.task.id",
    "mapreduce.task.id": "mapred.tip.id",
    "mapreduce.task.ismap": "mapred.task.is.map",
    "mapreduce.task.partition": "mapred.task.partition",
    "mapreduce.task.timeout": "mapred.task.timeout",
}
_PRESENT_NAMES = {older: name for name, older in _OLDER_NAMES.items()}
_TEN_MINUTES = 600_000

FRAMEWORK = "Map-Reduce Framework"


class Properties(dict[str, str]):
    """By their present names."""

    @staticmethod
    def of(pairs: Iterable[tuple[str, str]]) -> "Properties":
        return Properties((_PRESENT_NAMES.get(name, name), value) for name, value in pairs)

    def number(self, name: str, default: int, least: int = 0) -> int:
        text = self.get(name, str(default)).strip()
        if not re.fullmatch(r"[-+]?[0-9]{1,18}", text) or int(text) < least:
            raise UsageError(f"{name} must be a whole number of at least {least}, not {text!r}")
        return int(text)

    def flag(self, name: str, default: bool) -> bool:
        return {"true": True, "false": False}.get(self.get(name, "").strip().lower(), default)

    def separator(self, name: str) -> bytes:
        text = self.get(name, "\t")
        if "\n" in text or "\r" in text or not text:
            raise UsageError(f"{name} cannot be empty or hold a line ending")
        return text.encode("utf-8", "surrogateescape")

    @property
    def timeout(self) -> float | None:
        return self.number("mapreduce.task.timeout", _TEN_MINUTES) / 1000 or None

    @property
    def attempts(self) -> int | None:
        names = (f"mapreduce.{role}.maxattempts" for role in ("map", "reduce"))
        return max((self.number(name, 1, 1) for name in names if name in self), default=None)

    def as_environment(self) -> dict[str, str]:
        return {
            re.sub(r"[^0-9A-Za-z]", "_", spelling): value
            for name, value in self.items()
            for spelling in (name, _OLDER_NAMES.get(name, name))
        }


def assignment(text: str, flag: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise UsageError(f"{flag} takes NAME=VALUE, not {text!r}")
    return name, value


def read_configuration(path: str) -> list[tuple[str, str]]:
    """The properties in a file such as `mapred-site.xml`."""
    from xml.etree import ElementTree

    try:
        entries = ElementTree.parse(path).iter("property")
    except ElementTree.ParseError as error:
        raise UsageError(f"{path} is not a Hadoop configuration: {error}") from None
    return [(entry.findtext("name", "").strip(), entry.findtext("value", "")) for entry in entries]


def counters_text(counters: dict[tuple[str, str], int]) -> str:
    """Counters by group and name, as Hadoop lists them."""
    lines, shown = [f"Counters: {len(counters)}"], None
    for (group, name), count in sorted(counters.items()):
        lines += [f"\t{group}"] * (group != shown) + [f"\t\t{name}={count}"]
        shown = group
    return "\n".join(lines)
