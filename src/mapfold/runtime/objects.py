"""Everyday objects as plain data, so that both tiers can shuffle them without pickling.

A namedtuple, date, `Counter` or simple instance is stored as `(..., class reference, parts)`. The same code
takes objects apart in CPython, where `Bailout` means "pickle it", and in native code.
"""

import dis
import sys
from typing import Any
from weakref import WeakKeyDictionary

from mapfold.runtime.classes import is_written_in_python
from mapfold.runtime.intrinsics import bail, own_attributes
from mapfold.runtime.markers import folded

_STANDARD = {
    ("datetime", "date"): "date",
    ("datetime", "datetime"): "datetime",
    ("datetime", "timedelta"): "timedelta",
    ("collections", "Counter"): "mapping",
    ("collections", "OrderedDict"): "mapping",
    ("collections", "defaultdict"): "defaultdict",
}
_FACTORIES = (None, int, float, str, list, set, dict)
_HOOKS = frozenset(
    "__new__ __del__ __getattribute__ __reduce__ __reduce_ex__ __getstate__ __setstate__ __deepcopy__"
    " __getnewargs__ __getnewargs_ex__".split()
)

_kinds: WeakKeyDictionary[type, tuple[str, tuple[str, ...]]] = WeakKeyDictionary()


@folded
def kind_of(cls: type) -> tuple[str, tuple[str, ...]]:
    """How the class is stored, or "" if it is not; and, for an instance, which attributes."""
    if cls not in _kinds:
        _kinds[cls] = _classify(cls)
    return _kinds[cls]


def _classify(cls: type) -> tuple[str, tuple[str, ...]]:
    if kind := _STANDARD.get((cls.__module__, cls.__qualname__)):
        return kind, ()
    own = [base for base in cls.__mro__ if base not in (object, tuple) and base.__module__ != "typing"]
    if type(cls) is not type or not own or not all(map(is_written_in_python, own)):
        return "", ()
    if issubclass(cls, tuple):
        is_named = "_fields" in vars(own[-1]) and not any(map(_has_hooks, own[:-1]))
        return "namedtuple" if is_named else "", ()
    if any(map(_has_hooks, own)) or cls.__module__.partition(".")[0] in sys.stdlib_module_names:
        return "", ()
    if hasattr(cls, "__dataclass_fields__"):
        return "instance", tuple(field.name for field in sys.modules["dataclasses"].fields(cls))
    initialisers = [vars(base)["__init__"] for base in reversed(own) if "__init__" in vars(base)]
    steps = [
        step for init in initialisers if hasattr(init, "__code__") for step in dis.get_instructions(init)
    ]
    names = tuple(dict.fromkeys(step.argval for step in steps if step.opname == "STORE_ATTR"))
    return "instance" if names else "", names


def _has_hooks(cls: type) -> bool:
    hooks = (vars(cls)[name] for name in _HOOKS & vars(cls).keys())
    return any(getattr(hook, "__module__", None) != "dataclasses" for hook in hooks)


def parts_of(value: Any) -> tuple[Any, ...]:
    kind, names = kind_of(type(value))
    if kind == "instance":
        return own_attributes(value, names)
    if kind == "date":
        return value.year, value.month, value.day
    if kind == "datetime":
        clock = (value.hour, value.minute, value.second, value.microsecond)
        return (value.year, value.month, value.day, *clock, _offset_minutes(value))
    if kind == "timedelta":
        return value.days, value.seconds, value.microseconds
    own_attributes(value, ())
    if kind == "namedtuple":
        return tuple.__getitem__(value, slice(None))
    if kind == "mapping":
        return (dict(value.items()),)
    if kind == "defaultdict":
        return dict(value.items()), _factory_number(value.default_factory)
    bail()


def _offset_minutes(moment: Any) -> int | None:
    """Compiled, a datetime has no fold, and no zone but a plain offset in minutes."""
    import datetime

    offset = moment.utcoffset()
    if not hasattr(moment, "hash_value"):
        zone = moment.tzinfo
        is_plain = zone is None or (
            repr(zone) == repr(datetime.timezone(offset)) and not offset.total_seconds() % 60
        )
        if moment.fold or not is_plain:
            bail()
    return None if offset is None else offset // datetime.timedelta(minutes=1)


@folded
def _factory_number(factory: object) -> int:
    if not any(factory is known for known in _FACTORIES):
        bail("a defaultdict with such a factory in a pair")
    return _FACTORIES.index(factory)


def rebuilt(cls: Any, parts: tuple[Any, ...]) -> Any:
    kind, names = kind_of(cls)
    if kind == "namedtuple":
        return tuple.__new__(cls, parts)
    if kind == "instance":
        return _with_attributes(object.__new__(cls), names, parts)
    if kind == "datetime" and parts[-1] is not None:
        import datetime

        return cls(*parts[:-1], datetime.timezone(datetime.timedelta(minutes=parts[-1])))
    if kind == "defaultdict":
        return cls(_FACTORIES[parts[1]], parts[0])
    return cls(*parts[:7])


def _with_attributes(instance: Any, names: tuple[str, ...], parts: tuple[Any, ...], index: int = 0) -> Any:
    if index == len(names):
        return instance
    object.__setattr__(instance, names[index], parts[index])
    return _with_attributes(instance, names, parts, index + 1)
