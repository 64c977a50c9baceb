"""The commands of Pig's shell, which are words and not Pig Latin."""

import re
import sys
from typing import TYPE_CHECKING

from mapfold.api.dataset import explanation
from mapfold.errors import MissingInputError, UsageError
from mapfold.languages.pig import moments, parameters
from mapfold.languages.pig.schemas import Type
from mapfold.languages.pig.statements import COMMANDS
from mapfold.languages.pig.storage.paths import local_path, location_of
from mapfold.languages.relational import running
from mapfold.languages.scripts import read_source, unsupported
from mapfold.storage import locations
from mapfold.storage.formats.streams import INFER, Decoding

if TYPE_CHECKING:
    from mapfold.languages.pig.session import Session

_SHORT_NAMES = {"\\d": "dump", "\\de": "describe", "\\e": "explain", "\\i": "illustrate", "\\q": "quit"}
_WORD = re.compile(r"""(?:'(?:\\.|[^'\\])*'|"[^"]*"|\S)+""")
# Most properties tune a cluster, and mean nothing here. These would change what is read or written.
_REFUSED_PROPERTIES = re.compile(
    r"output\.compression\.enabled|mapred\.output\.compress|mapreduce\.output\.fileoutputformat\.compress"
    r"|textinputformat\.record\.delimiter|pig\.default\.(load|store)\.func|mapreduce\.output\.basename"
    r"|pig\.store\.schema\.disambiguate|pig\.error-handling\.enabled"
)


class Quit(BaseException):
    """The script asks to stop."""


class Commands:
    def __init__(self, session: "Session") -> None:
        self._session = session

    def run(self, text: str) -> None:
        name, *written = _WORD.findall(text)
        name = _SHORT_NAMES.get(name, name.lower())
        if name == "sh":
            return self._shell(text[len(name) :])
        words = [re.sub(r"""(?s)^(['"])(.*)\1$""", r"\2", word) for word in written]
        if name in ("illustrate", "kill"):
            raise unsupported(name.upper())
        if hasattr(self, f"_{name}"):
            getattr(self, f"_{name}")(words)
        elif self._is_ready():
            from mapfold.languages.pig.file_commands import SHORT_FORMS, run_fs

            try:
                run_fs([*SHORT_FORMS.get(name, "").split(), *words], self._session.folder)
            except OSError as error:
                if error.filename is None:
                    raise
                raise UsageError(f"{error.filename}: {error.strerror}") from None
        return None

    def set_property(self, name: str, value: str) -> None:
        if name == "pig.datetime.default.tz":
            self._session.zones.chosen = moments.zone_named(value)
        elif name in ("mapfold.encoding", "mapfold.errors"):
            old = self._session.decoding
            chosen = (value, old.errors) if name == "mapfold.encoding" else (old.encoding, value)
            self._session.decoding = Decoding.checked(*chosen, INFER)
        elif _REFUSED_PROPERTIES.fullmatch(name) and (value.lower() != "false" or "disambiguate" in name):
            raise unsupported(
                f"the property {name}", "STORE into a folder named .gz or .bz2" * ("compress" in name)
            )

    def _is_ready(self) -> bool:
        """Whether to go on to something that sees or changes files."""
        self._session.flush()
        return not self._session.only_checks

    def _alias(self, command: str, words: list[str]) -> str:
        if flags := [word for word in words if word.startswith("-")]:
            raise unsupported(f"{command} {flags[0]}")
        if len(words) > 1 or not (words or self._session.names.last):
            raise UsageError(f"{command} takes one alias")
        return words[0] if words else "@"

    def _dump(self, words: list[str]) -> None:
        table = self._session.names.table(self._alias("DUMP", words))
        if self._is_ready():
            self._session.dump(table)

    def _describe(self, words: list[str]) -> None:
        alias, _, inner = self._alias("DESCRIBE", words).partition("::")
        table = self._session.names.table(alias)
        if not inner:
            print(_description(table.name, table.type))
            return
        term = self._session.names.nested.get(table.name, {}).get(inner)
        if term is None or term.type.kind != "bag":
            raise UsageError(f"{alias} has no nested alias {inner}")
        print(_description(f"{alias}::{inner}", term.type.item))

    def _explain(self, words: list[str]) -> None:
        table = self._session.names.table(
            self._alias("EXPLAIN", [word for word in words if word != "-brief"])
        )
        if self._is_ready():
            print(running.explain(table.relation), explanation(running.rows(table.relation)), sep="\n\n")

    def _set(self, words: list[str]) -> None:
        name, _, value = " ".join(words).replace("=", " ", 1).partition(" ")
        if not value.strip():
            raise UsageError("SET takes a name and a value")
        self.set_property(name, value.strip().strip("'"))

    def _register(self, words: list[str]) -> None:
        parts = re.fullmatch(r"(?i)([^\n]+)(?:\nusing\n(.+))?(?:\nas\n(\w+))?", "\n".join(words))
        if parts is None:
            raise UsageError("write REGISTER 'file.py' USING python AS name")
        path, engine, namespace = parts.groups()
        if re.search(r"(?i)piggybank[^/]*\.jar$|^ivy://org\.apache\.pig:piggybank:", path):
            return  # What is supported of it is built in.
        if engine is None and not path.endswith(".py"):
            raise unsupported(f"the jar {path}", "write the functions in Python, and REGISTER that file")
        from mapfold.languages.pig.udfs import registered

        for name, udf in registered(self._session.script_path(path), engine or "python").items():
            self._session.names.udfs[f"{namespace}.{name}" if namespace else name] = udf

    def _script(self, words: list[str]) -> tuple[str, dict[str, str]]:
        options: dict[str, list[str]] = {"-param": [], "-param_file": []}
        while len(words) > 2 and words[0] in options:
            options[words[0]].append(words[1])
            words = words[2:]
        if len(words) != 1:
            raise UsageError("write RUN or EXEC, any -param name=value or -param_file FILE, and one script")
        return self._session.script_path(words[0]), self._session.parameters | parameters.given(
            *options.values()
        )

    def _run(self, words: list[str]) -> None:
        path, given = self._script(words)
        self._session.include(parameters.substituted(read_source(path), given))

    def _exec(self, words: list[str]) -> None:
        """The script has aliases of its own."""
        outer = self._session
        outer.flush()
        if words:
            path, given = self._script(words)
            inner = type(outer)(
                given, dump=outer.dump, overwrites=outer.overwrites, only_checks=outer.only_checks
            )
            inner.folder, inner.zones.chosen, inner.depth = outer.folder, outer.zones.chosen, outer.depth
            inner.decoding = outer.decoding
            inner.run(read_source(path))

    def _shell(self, line: str) -> None:
        import subprocess

        if self._is_ready():
            sys.stdout.flush()
            if status := subprocess.run(
                ["bash", "-c", line], cwd=local_path(".", self._session.folder)
            ).returncode:
                raise UsageError(f"the command exited with status {status}")

    def _cd(self, words: list[str]) -> None:
        folder = location_of(words[0], self._session.folder) if words else ""
        if self._is_ready() and folder and not locations.is_folder(folder):
            raise MissingInputError(f"no such folder: {folder!r}")
        self._session.folder = folder

    def _pwd(self, _: list[str]) -> None:
        print(locations.absolute(self._session.folder))

    def _aliases(self, _: list[str]) -> None:
        print(f"aliases: [{', '.join(self._session.names.tables)}]")

    def _history(self, words: list[str]) -> None:
        for number, text in enumerate(self._session.history, 1):
            print(f"{text};" if "-n" in words else f"{number}   {text};")

    def _clear(self, _: list[str]) -> None:
        print("\033[2J\033[H" * sys.stdout.isatty(), end="")

    def _help(self, _: list[str]) -> None:
        names = sorted(COMMANDS - {"illustrate", "kill", *_SHORT_NAMES})
        print(f"A Pig Latin statement ends with a semicolon. The commands are:\n{' '.join(names)}")

    def _quit(self, _: list[str]) -> None:
        self._session.flush()
        raise Quit


def _description(alias: str, row: Type) -> str:
    return f"Schema for {alias} unknown." if row.is_open else f"{alias}: {{{str(row)[1:-1]}}}"
