"""Copies of plain data, and of dataclasses: `copy`, and `asdict`, `astuple` and `replace`."""

import copy
import dataclasses
from datetime import date, datetime, timedelta
from typing import Any

from mapfold.runtime.arguments import Keywords, keywords_of
from mapfold.runtime.containers.comparing import attributes_of
from mapfold.runtime.intrinsics import bail, is_fixed_tuple, start_visits, visit_once
from mapfold.runtime.markers import by_case, folded, outlined, replaces

_ATOMS = (type(None), bool, int, float, str, date, datetime, timedelta)


@folded
def _is_atom(cls: type) -> bool:
    return cls in _ATOMS


@replaces(copy.copy)
def shallow_copy(x: Any) -> Any:
    if _is_atom(type(x)) or type(x) is tuple:
        return x
    if isinstance(x, (list, dict)) or type(x) is set:
        return x.copy()
    bail("copy.copy of this type")


@replaces(copy.deepcopy)
def deep_copy(x: Any) -> Any:
    start_visits()
    return _copied(x, None)


@replaces(dataclasses.asdict)
def as_dict(obj: Any) -> Any:
    return _taken_apart(obj, dict)


@replaces(dataclasses.astuple)
def as_tuple(obj: Any) -> Any:
    return _taken_apart(obj, tuple)


def _taken_apart(instance: Any, form: type) -> Any:
    names = _field_names(type(instance))
    values = _copied_each(attributes_of(instance, names), form)
    return values if form is tuple else Keywords(names, values).assign_to({})


@by_case
def _copied(value: Any, form: type | None) -> Any:
    """`form` is what dataclasses become, or None for `deepcopy`."""
    cls = type(value)
    if _is_atom(cls):
        return value
    if cls is tuple and is_fixed_tuple(value):
        return _copied_each(value, form)
    if cls is list or cls is tuple or cls is dict:
        return _copied_container(value, form)
    if form is None:
        bail("copy.deepcopy of this type")
    return _taken_apart(value, form)


@outlined
def _copied_container(container: Any, form: type | None) -> Any:
    if form is None:
        visit_once(container)  # its copies would have to be one object too
    if type(container) is dict:
        return {key: _copied(value, form) for key, value in _plain_items(container)}
    items = [_copied(item, form) for item in container]
    return items if type(container) is list else tuple(items)


def _plain_items(table: Any) -> Any:
    for key, value in table.items():
        yield key if _is_atom(type(key)) else bail("copying a dict with such keys"), value


def _copied_each(values: tuple[Any, ...], form: type | None) -> Any:
    return () if len(values) == 0 else (_copied(values[0], form), *_copied_each(values[1:], form))


@folded
def _field_names(cls: Any) -> tuple[str, ...]:
    if not dataclasses.is_dataclass(cls):
        raise TypeError(f"a {cls.__name__} in dataclasses.asdict or astuple")
    return tuple(field.name for field in dataclasses.fields(cls))


@replaces(dataclasses.replace)
def replaced(obj: Any, /, **changes: Any) -> Any:
    given = keywords_of(changes)
    return type(obj)(*_arguments(obj, _parameters(type(obj), given.names), given))


@folded
def _parameters(cls: Any, changed: tuple[str, ...]) -> tuple[str, ...]:
    names, code = _field_names(cls), cls.__init__.__code__
    if code.co_varnames[1 : code.co_argcount] != names or not set(changed) <= set(names):
        raise TypeError("dataclasses.replace with such fields")
    if not all(field.init for field in dataclasses.fields(cls)):
        raise TypeError("dataclasses.replace with a field that is no parameter")
    return names


def _arguments(instance: Any, names: tuple[str, ...], changes: Keywords) -> Any:
    if len(names) == 0:
        return ()
    value = changes[names[0]] if names[0] in changes.names else getattr(instance, names[0])
    return (value, *_arguments(instance, names[1:], changes))
