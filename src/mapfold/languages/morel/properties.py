"""What `Sys.set` changes."""

from typing import Any

from mapfold.errors import UsageError, brief
from mapfold.version import __version__

# Each property's type and default. Those that steer only the original's optimiser are kept, and do nothing.
_PROPERTIES: dict[str, tuple[type, Any]] = {
    "banner": (str, f"mapfold morel {__version__}"),
    "colorScheme": (str, None),
    "directory": (str, ""),
    "excludeStructures": (str, "^Test$"),
    "hybrid": (bool, False),
    "inlinePassCount": (int, 5),
    "lineWidth": (int, 79),
    "matchCoverageEnabled": (bool, True),
    "matchStrict": (bool, False),
    "now": (str, None),
    "optionalInt": (int, None),
    "output": (str, "classic"),
    "printDepth": (int, 5),
    "printLength": (int, 12),
    "productName": (str, "mapfold"),
    "productVersion": (str, __version__),
    "relationalize": (bool, False),
    "scriptDirectory": (str, ""),
    "stringDepth": (int, 70),
    "stringFold": (int, None),
    "terminalBackground": (str, None),
    "timeZone": (str, None),
}
_STYLES = ("classic", "tabular")


class Properties(dict[str, Any]):
    def __init__(self) -> None:
        super().__init__({name: default for name, (_, default) in _PROPERTIES.items()})

    def _described(self, name: str) -> tuple[type, Any]:
        if name not in _PROPERTIES:
            raise UsageError(f"property {name} not found")
        return _PROPERTIES[name]

    def change(self, name: str, value: Any) -> None:
        """None lifts a limit."""
        kind, default = self._described(name)
        if type(value) is not kind and not (value is None and (kind is int or default is None)):
            wanted = "string" if kind is str else kind.__name__
            raise UsageError(f"value for property {name} must have type {wanted}")
        if name == "output" and (value := str(value).lower()) not in _STYLES:
            raise UsageError(f"value for property output must be 'classic' or 'tabular', not {brief(value)}")
        self[name] = value

    def reset(self, name: str) -> None:
        self[name] = self._described(name)[1]

    def text_of(self, name: str) -> str | None:
        self._described(name)
        value = self[name]
        if value is None:
            return None
        return (
            str(value).lower()
            if isinstance(value, bool)
            else value.upper()
            if name == "output"
            else str(value)
        )
