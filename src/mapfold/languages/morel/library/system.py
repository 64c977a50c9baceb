"""`Sys` and `Interact`: functions of the session that they run in."""

from collections.abc import Callable
from typing import Any

from mapfold.languages.morel.library.catalog import Members, Special
from mapfold.languages.morel.library.values import NONE, Function, Option
from mapfold.languages.morel.prelude import OPTION
from mapfold.languages.morel.types import ARROW, Type, arguments_of, fields_of

# The prompt has no colours, so the one scheme gives no token a style.
_FIELDS = "comment constant error identifier keyword name numeric string symbol typeVar".split()
_SCHEME = ", ".join(f"{field}:string" for field in _FIELDS)


def _of_session(signature: str, action: Callable[[Any, Any], Any]) -> tuple[str, Special]:
    """An action that gives None gives unit."""

    def make(_: Type, session: Any) -> Function:
        return lambda argument: () if (result := action(session, argument)) is None else result

    return signature, Special(make)


def _setting(of: Type, session: Any) -> Function:
    is_option = arguments_of(fields_of(arguments_of(of, ARROW)[0])["2"], OPTION)

    def change(name: str, value: Any) -> tuple[()]:
        session.settings.change(name, (value[1] if value[0] else None) if is_option else value)
        return ()

    return change


def _shown(session: Any, name: str) -> Option:
    text = session.settings.text_of(name)
    return NONE if text is None else (1, text)


def _parse_tree(text: str) -> str:
    from mapfold.languages.morel.printing.trees import parse_tree

    return parse_tree(text)


STRUCTURES: dict[str, Members] = {
    "Sys": {
        "clearEnv": _of_session("unit -> unit", lambda session, _: session.forget()),
        "colorSchemes": (
            f"unit -> {{{_SCHEME}}} list",
            lambda _: [tuple("none" * (f == "name") for f in _FIELDS)],
        ),
        "deduceColorScheme": ("unit -> string", lambda _: "none"),
        "env": _of_session("unit -> (string * string) list", lambda session, _: session.environment()),
        "parseTree": ("string -> string", _parse_tree),
        "plan": _of_session("unit -> string", lambda session, _: session.last_code),
        "planEx": _of_session("string -> string", lambda session, _: session.last_code),
        "set": ("string * 'a -> unit", Special(_setting)),
        "show": _of_session("string -> string option", _shown),
        "showAll": _of_session(
            "unit -> (string * string option) list",
            lambda session, _: [(name, _shown(session, name)) for name in sorted(session.settings)],
        ),
        "unset": _of_session("string -> unit", lambda session, name: session.settings.reset(name)),
    },
    "Interact": {
        "use": _of_session("string -> unit", lambda session, path: session.use(path, is_silent=False)),
        "useSilently": _of_session("string -> unit", lambda session, path: session.use(path, is_silent=True)),
    },
}
