"""One round of mapping, combining and reducing."""

from collections.abc import Mapping
from typing import Any, Literal

from mapfold.errors import MapfoldError, UsageError
from mapfold.languages.mrjob.util import cmd_line

Role = Literal["mapper", "combiner", "reducer"]

ROLES: tuple[Role, ...] = ("mapper", "combiner", "reducer")
COMMANDS = tuple(f"{role}_{kind}" for role in ROLES for kind in ("cmd", "pre_filter"))
PARTS = ("mapper_raw", *(role + hook for role in ROLES for hook in ("", "_init", "_final")), *COMMANDS)


class StepFailedException(MapfoldError, RuntimeError):
    """A step's command failed. A method's own exception is raised as it is."""


class MRStep:
    """Its keywords are the names of `MRJob`'s task methods, `jobconf`, and `*_cmd` and `*_pre_filter`."""

    def __init__(self, *, jobconf: Mapping[str, Any] | None = None, **parts: Any) -> None:
        if unknown := [name for name in parts if name not in PARTS]:
            raise TypeError(f"MRStep() got an unexpected keyword argument {unknown[0]!r}")
        if not parts:
            raise UsageError("a step needs a mapper, a combiner or a reducer")
        self._jobconf = dict(jobconf or {})
        self._parts = {
            name: cmd_line(part) if name in COMMANDS and not isinstance(part, str) else part
            for name, part in parts.items()
            if part
        }
        if "mapper" in self._parts and "mapper_raw" in self._parts:
            raise UsageError("a step cannot have both mapper and mapper_raw")
        for role in ROLES:
            others = [name for name in self._parts if name.startswith(role) and name != f"{role}_cmd"]
            if self[f"{role}_cmd"] and others:
                raise UsageError(f"a step cannot have both {role}_cmd and {others[0]}")

    def __getitem__(self, name: str) -> Any:
        if name != "jobconf" and name not in PARTS:
            raise KeyError(name)
        return self._jobconf if name == "jobconf" else self._parts.get(name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MRStep) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"MRStep({', '.join(f'{name}={part!r}' for name, part in self._parts.items())})"

    def has(self, role: Role) -> bool:
        return any(name.startswith(role) for name in self._parts)


class _NeedsCluster:
    """A kind of step that a job may import, but not use."""

    def __init__(self, *arguments: object, **keywords: object) -> None:
        raise UsageError(f"{type(self).__name__} is not supported: a job's steps must be MRSteps")


class JarStep(_NeedsCluster):
    pass


class SparkStep(_NeedsCluster):
    pass


class SparkJarStep(_NeedsCluster):
    pass


class SparkScriptStep(_NeedsCluster):
    pass


INPUT, OUTPUT, GENERIC_ARGS = "<input>", "<output>", "<generic args>"
