"""Running scripts, a statement at a time."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from mapfold.errors import MapfoldError, MissingInputError, UsageError
from mapfold.languages.hive.errors import StatementError, unsupported
from mapfold.languages.hive.formats.printing import result_line
from mapfold.languages.hive.namespace import Namespace
from mapfold.languages.hive.planning.queries import Planner
from mapfold.languages.hive.syntax import scripts
from mapfold.languages.hive.syntax import statements as s
from mapfold.languages.hive.syntax.grammar import parse
from mapfold.languages.hive.warehouse.folders import local_path
from mapfold.languages.relational import running
from mapfold.languages.relational.relations import Relation
from mapfold.languages.scripts import ScriptError, Source, read_source

# Hive's command line handles these itself, so they are not SQL.
_COMMAND = re.compile(
    r"(!|(?:SET|RESET|SOURCE|ADD|LIST|DFS|QUIT|EXIT|DELETE(?=\s+(?:FILE|JAR|ARCHIVE)))\b)\s*(.*)",
    re.IGNORECASE | re.DOTALL,
)


class Quit(BaseException):
    """The script asked to end, which a prompt must not take for a failure."""


class Result(NamedTuple):
    """A query that has not been run."""

    relation: Relation
    headings: list[str]
    source: Source


class Session:
    """`write` takes what the statements print."""

    def __init__(self, namespace: Namespace, write: Callable[[bytes], object]) -> None:
        self.namespace, self._write = namespace, write
        self._open_scripts: list[str] = []

    def run(self, script: Source) -> None:
        for statement in scripts.statements(script):
            if result := self.execute(statement):
                self.print(result)

    def execute(self, statement: Source) -> Result | None:
        if self.namespace.settings.is_on("hive.variable.substitute"):
            statement = scripts.substituted(statement, self.namespace.settings.get)
        with _located(statement):
            self.namespace.begin_statement()
            if command := _COMMAND.fullmatch(statement.text):
                self._command(command[1].upper(), command[2])
            elif isinstance(parsed := parse(statement.text), s.Query):
                return self._result(parsed, statement)
            else:
                self._perform(parsed)
        return None

    def print(self, result: Result) -> None:
        is_wanted = self.namespace.settings.is_on("hive.cli.print.header")
        header = ["\t".join(result.headings)] * is_wanted

        def write(data: bytes) -> None:
            """The header waits for the rows, so that a query that fails prints nothing."""
            self._say(header)
            header.clear()
            self._write(data)

        with _located(result.source):
            running.write_text(result.relation, result_line(result.relation.columns), write)
        self._say(header)

    def _say(self, lines: Iterable[str]) -> None:
        if text := "".join(f"{line}\n" for line in lines):
            self._write(text.encode("utf-8", "surrogateescape"))

    def _result(self, query: s.Query, source: Source) -> Result:
        planner = Planner(self.namespace, self.namespace.database)
        relation = planner.query(query.tree)
        qualified = (
            planner.headings
            if self.namespace.settings.is_on("hive.resultset.use.unique.column.names")
            else {}
        )
        return Result(relation, [qualified.get(column, column.name) for column in relation.columns], source)

    def _perform(self, statement: s.Statement) -> None:
        from mapfold.languages.hive.commands import altering, creating, inserting, showing

        namespace = self.namespace
        actions: dict[type, Callable[[Namespace, Any], None]] = {
            s.Insert: inserting.insert,
            s.Load: inserting.load,
            s.CreateTable: creating.create_table,
            s.CreateView: creating.create_view,
            s.CreateDatabase: creating.create_database,
            s.CreateFunction: creating.create_function,
            s.CreateMacro: creating.create_macro,
            s.Drop: creating.drop,
        }
        match statement:
            case s.Show():
                self._say(showing.show(namespace, statement))
            case s.Use(database):
                namespace.database = namespace.database_named(str(database), database.offset).name
            case s.Analyze(table):
                namespace.stored_table(table)  # queries are planned from their files' real sizes
            case s.Explain(queries):
                self._say(
                    [running.explain(Planner(namespace, namespace.database).query(each)) for each in queries]
                )
            case _:
                actions.get(type(statement), altering.alter)(namespace, statement)

    def _command(self, word: str, rest: str) -> None:
        if word in ("QUIT", "EXIT"):
            raise Quit
        if word in ("!", "DFS"):
            raise unsupported("a shell command" if word == "!" else word, advice="run it in your shell")
        if word == "SET":
            self._set(*(part.strip() for part in rest.partition("=")))
        elif word == "RESET":
            self.namespace.settings.reset(rest.split())
        elif word == "SOURCE":
            self._source(local_path(rest))
        else:
            self._manage_files(word, *(_words(rest) or [""]))

    def _set(self, name: str, equals: str, value: str) -> None:
        settings = self.namespace.settings
        if name.upper().startswith(("TIME ZONE ", "ROLE ", "AUTOCOMMIT ")):
            raise unsupported(f"SET {name.rpartition(' ')[0].upper()}")
        if name == "hive.metastore.warehouse.dir" and equals:
            raise unsupported("changing the warehouse in a script", advice="use --warehouse")
        if equals:
            settings.set(name, value)
        elif name in ("", "-v"):
            self._say(settings.listing())
        else:
            self._say(
                [f"{name} is undefined" if (known := settings.get(name)) is None else f"{name}={known}"]
            )

    def _source(self, path: str) -> None:
        if path in self._open_scripts:
            raise StatementError(f"{path} runs itself")
        self._open_scripts.append(path)
        try:
            self.run(read_source(path))
        finally:
            self._open_scripts.pop()

    def _manage_files(self, action: str, kind: str, *given: str) -> None:
        if kind.upper() not in ("FILE", "FILES"):
            raise unsupported(
                f"{action} {kind.upper()}", advice="a UDF is a Python function, and ADD FILE ships a script"
            )
        files, paths = self.namespace.files, list(map(local_path, given))
        if action == "LIST":
            self._say(files.values())
        elif action == "DELETE":
            self.namespace.files = {name: path for name, path in files.items() if paths and path not in paths}
        for path in paths if action == "ADD" else ():
            if not os.path.exists(path):
                raise StatementError(f"{path} does not exist")
            files[os.path.basename(path)] = path


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise StatementError(str(error).lower()) from None


@contextmanager
def _located(statement: Source) -> Iterator[None]:
    try:
        yield
    except ScriptError:
        raise
    except (UsageError, MissingInputError) as error:
        located = statement.error(str(error), getattr(error, "offset", None) or 0)
        for note in getattr(error, "__notes__", ()):
            located.add_note(note)
        raise located from None
    except OSError as error:
        if hasattr(error, "__notes__") or isinstance(error, MapfoldError) or not error.filename:
            raise
        raise statement.error(f"{error.filename}: {error.strerror}") from None
    except RecursionError as error:
        if hasattr(error, "__notes__"):  # in a user's function
            raise
        raise statement.error("this statement is nested too deeply") from None
