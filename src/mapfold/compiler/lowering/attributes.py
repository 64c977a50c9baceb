"""Reading and setting attributes, and finding special methods."""

import dataclasses
from types import FunctionType, MethodType, ModuleType
from typing import Any

from mapfold.compiler.captured import Missing
from mapfold.compiler.lowering import calls, classes, frames, lazy, memory, ops, outside, tuples
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.rules import RULES, lowers
from mapfold.compiler.lowering.types import (
    NONE,
    UNBOUND,
    Const,
    Dead,
    Generator,
    Raised,
    Record,
    Site,
    Unsupported,
    Value,
    constant,
    fields_of,
    generalised,
    is_tuple_class,
    known,
    record,
)
from mapfold.compiler.origins import is_standard, is_static_instance, is_value
from mapfold.runtime import intrinsics
from mapfold.runtime.markers import MODELLED, REPLACEMENTS

_SLICE_FIELDS = ("start", "stop", "step")
# What `dataclass` writes would compare a model's representation, not what it stands for.
_GENERATED_FILE = "<string>"


def _field_names(cls: Any) -> tuple[str, ...]:
    if cls is slice:
        return _SLICE_FIELDS
    if is_tuple_class(cls):
        return tuple(getattr(cls, "_fields", ()))
    return tuple(f.name for f in dataclasses.fields(cls)) if dataclasses.is_dataclass(cls) else ()


def _is_generated(member: object) -> bool:
    function = getattr(member, "__wrapped__", member)
    return isinstance(function, FunctionType) and function.__code__.co_filename == _GENERATED_FILE


def _find(cls: type, name: str) -> tuple[type, Any]:
    """The class that defines `name`, and what it holds there."""
    for base in cls.__mro__:
        if (base, name) in REPLACEMENTS:
            return base, REPLACEMENTS[base, name]
        if name in vars(base):
            member = vars(base)[name]
            if not (classes.is_runtime_class(base) and name != "__init__" and _is_generated(member)):
                return base, member
    return object, Missing


def defines(cls: type, name: str) -> bool:
    return _find(cls, name)[0] is not object


def _member(e: Emitter, owner: type, name: str, member: Any) -> Value:
    if classes.is_runtime_class(owner) or (owner, name) in REPLACEMENTS:
        return constant(member)
    return outside.read(e, owner, name, member, is_fixed=is_standard(owner.__module__))


def _wrapped(e: Emitter, owner: type, wrapper: Any) -> Value:
    function = wrapper.fget if isinstance(wrapper, property) else wrapper.__func__
    if classes.is_runtime_class(owner):
        return constant(function)
    return outside.read(e, wrapper, "function", function, is_fixed=is_standard(owner.__module__))


def special_method(e: Emitter, value: Value, name: str) -> Value | None:
    """The function behind an operator, or None if CPython has none beyond `object`'s."""
    cls = classes.implementation_of(value)
    owner, member = _find(cls, name)
    if owner is object:
        if cls in MODELLED and name != "__init__" and _find(MODELLED[cls], name)[0] is not object:
            raise Unsupported(f"{MODELLED[cls].__name__}.{name}")
        return None
    if member is None:
        raise Dead
    if not isinstance(member, FunctionType) and member not in REPLACEMENTS and member not in RULES:
        raise Unsupported(f"{cls.__name__}.{name}")
    return _member(e, owner, name, member)


def get(e: Emitter, value: Value, name: str) -> Value:
    return e.by_case(value, lambda case: _get(e, lazy.settle(e, case), name))


def _get(e: Emitter, value: Value, name: str) -> Value:
    of, cls = value.type, classes.implementation_of(value)
    if cls is super and isinstance(of, Record):
        return _of_parent(e, of.cls[1], fields_of(value)[0], name)
    if name == "__class__":
        return calls.apply(e, type, value)
    if isinstance(of, Const) and (found := _of_constant(e, of.value, name)) is not None:
        return found
    if classes.is_runtime_class(cls) and not e.in_runtime:
        if cls not in MODELLED or name in ("__init__", "__new__"):
            raise Unsupported(f"the attribute {name} of such an object")
        if not hasattr(MODELLED[cls], name):
            return _absent(e, MODELLED[cls], name)
    member = _find(cls, name)[1]
    if isinstance(of, Record) and name in (names := _field_names(of.cls)):
        if not is_tuple_class(cls) or type(member).__name__ == "_tuplegetter":
            return fields_of(value)[names.index(name)]
    if isinstance(of, Site) and not isinstance(member, property):
        if not classes.is_runtime_class(cls):
            stored = memory.load_optional_field(e, of, value.leaves[0], name)
            return e.by_case(stored, lambda v: _of_class(e, value, name) if v.type == UNBOUND.type else v)
        if name in of.root.fields or (member is Missing and (cls not in MODELLED or e.in_runtime)):
            return memory.load_field(e, of, value.leaves[0], name)
    return _of_class(e, value, name)


def _absent(e: Emitter, cls: type, name: str) -> Value:
    if e.in_runtime or hasattr(cls, name) or hasattr(cls, "__getattr__") or cls in (FunctionType, MethodType):
        raise Unsupported(f"{cls.__name__}.{name}")
    frames.throw(e, AttributeError)


def _of_class(e: Emitter, value: Value, name: str) -> Value:
    cls = classes.implementation_of(value)
    owner, member = _find(cls, name)
    if member is Missing or (owner is object and cls in MODELLED):
        return _absent(e, classes.class_of(e, value), name)
    if isinstance(value.type, Generator) and (owner, name) not in REPLACEMENTS:
        raise Unsupported(f"a generator's {name}")
    if name in ("_replace", "_asdict", "_make", "_fields") and is_tuple_class(cls):
        return _of_named_tuple(e, cls, value, name)
    if isinstance(member, property):
        return calls.call(e, _wrapped(e, owner, member), [value])
    if isinstance(member, staticmethod | classmethod):
        return _of_type(e, cls, name)
    kind = type(member).__name__
    if kind in ("function", "method_descriptor", "wrapper_descriptor", "_lru_cache_wrapper"):
        return record(MethodType, [_member(e, owner, name, member), value])
    if hasattr(type(member), "__get__"):
        raise Unsupported(f"{cls.__name__}.{name}")
    return _member(e, owner, name, member)


def _of_named_tuple(e: Emitter, cls: Any, receiver: Value, name: str) -> Value:
    if name == "_fields":
        return constant(cls._fields)
    if "_fields" not in vars(_find(cls, name)[0]):
        raise Unsupported(f"{cls.__name__}.{name}")
    method = tuples.NAMED_TUPLE_METHODS[name]
    return record(MethodType, [constant(method), constant(cls) if name == "_make" else receiver])


def _of_constant(e: Emitter, thing: Any, name: str) -> Value | None:
    if isinstance(thing, ModuleType):
        if name not in vars(thing):
            raise Unsupported(f"{thing.__name__}.{name}")
        if e.in_runtime:
            return constant(vars(thing)[name])
        return outside.read(e, thing, name, vars(thing)[name], is_fixed=is_standard(thing.__name__))
    if isinstance(thing, type):
        return _of_type(e, thing, name)
    if isinstance(thing, Raised):
        raise Unsupported("the details of an exception")
    cls = type(thing)
    member = _find(cls, name)[1]
    if is_static_instance(thing) and not classes.is_runtime_class(cls):
        if e.in_runtime and name.startswith("__"):
            return None
        try:
            return (
                None
                if isinstance(member, property)
                else outside.value_of(e, e.walk.captures.read(thing, name))
            )
        except KeyError:
            if name in getattr(thing, "__dict__", ()):
                raise Unsupported(f"the attribute {name}") from None
            return None
    is_field = name in getattr(thing, "__dict__", ()) or type(member).__name__ in (
        "getset_descriptor",
        "member_descriptor",
    )
    if is_field and (e.in_runtime or (is_value(thing) and is_value(getattr(thing, name)))):
        return constant(getattr(thing, name))
    return None


def _of_type(e: Emitter, cls: type, name: str) -> Value:
    if name in ("__name__", "__qualname__"):
        return constant(getattr(cls, name))
    if name in ("_make", "_fields") and is_tuple_class(cls):
        return _of_named_tuple(e, cls, NONE, name)
    owner, member = _find(cls, name)
    if member is Missing and not is_standard(type(cls).__module__):
        raise Unsupported("an attribute of a metaclass")
    if is_standard(owner.__module__) and not classes.is_runtime_class(owner) and hasattr(cls, name):
        thing = getattr(cls, name)
        if calls.registered(REPLACEMENTS, thing) or not isinstance(member, staticmethod | classmethod):
            return constant(thing) if callable(thing) or is_value(thing) else _absent(e, cls, name)
    if member is Missing:
        raise Unsupported(f"{cls.__name__}.{name}")
    if isinstance(member, staticmethod):
        return _wrapped(e, owner, member)
    if isinstance(member, classmethod):
        return record(MethodType, [_wrapped(e, owner, member), constant(cls)])
    if hasattr(type(member), "__get__") and not isinstance(member, FunctionType):
        raise Unsupported(f"{cls.__name__}.{name}")
    return _member(e, owner, name, member)


def assign(e: Emitter, target: Value, name: str, value: Value) -> Value:
    cls = classes.implementation_of(lazy.settle(e, target))
    if isinstance(target.type, Site) and classes.is_runtime_class(cls) and e.in_runtime:
        # A zero nearly always goes on to count something.
        at_least = generalised(value.type) if value.type == Const(0) else value.type
        memory.store_field(e, target.type, target.leaves[0], name, value, at_least)
        return NONE
    if isinstance(target.type, Site) and (hook := special_method(e, target, "__setattr__")) is not None:
        return calls.call(e, hook, [target, constant(name), value])
    return _set_plainly(e, target, constant(name), value)


@lowers(object.__setattr__, split=2)
def _set_plainly(e: Emitter, target: Value, attribute: Value, value: Value) -> Value:
    cls, name = classes.implementation_of(target), known(attribute.type)
    if not isinstance(target.type, Site) or classes.is_runtime_class(cls):
        raise Unsupported(f"a write to the attribute {name} of a {classes.class_of(e, target).__name__}")
    member = _find(cls, name)[1]
    is_slot = type(member).__name__ == "member_descriptor"
    # The runtime finds special methods as attributes, where an instance's own would wrongly count.
    if name.startswith("__") or (
        not is_slot and (hasattr(type(member), "__set__") or not cls.__dictoffset__)
    ):
        raise Unsupported(f"a write to {cls.__name__}.{name}")
    memory.store_optional_field(e, target.type, target.leaves[0], name, value)
    return NONE


@lowers(getattr)
def _getattr(e: Emitter, value: Value, name: Value, default: Value | None = None) -> Value:
    e.in_runtime = False  # a name that is not written out may be a user's
    if default is not None and not known(_hasattr(e, value, name).type):
        return default
    return _get(e, value, known(name.type))


@lowers(hasattr)
def _hasattr(e: Emitter, value: Value, attribute: Value) -> Value:
    of, cls, name = value.type, classes.implementation_of(value), known(attribute.type)
    if e.in_runtime and isinstance(of, Const):
        return constant(hasattr(of.value, name))
    if e.in_runtime:
        fields = of.root.fields if isinstance(of, Site) else _field_names(cls)
        return constant(name in fields or _find(cls, name)[1] is not Missing)
    visible = classes.class_of(e, value)
    if visible.__dictoffset__ or isinstance(of, Generator) or not is_standard(visible.__module__):
        raise Unsupported(f"hasattr() of a {visible.__name__}")
    return constant(hasattr(visible, name))


@lowers(intrinsics.own_attributes)
def _own_attributes(e: Emitter, instance: Value, names: Value) -> Value:
    site, wanted = instance.type, known(names.type)
    if not isinstance(site, Site) or classes.is_model(instance):
        if wanted:
            raise Unsupported("a captured object in a pair")
        return record(tuple, [])
    for name in sorted(site.root.fields.keys() - {*wanted, memory.MARK}):
        tag = memory.load_field(e, site, instance.leaves[0], name).leaves[0]
        e.require(e.emit(f"icmp eq i32 {tag}, {e.facts.tag(UNBOUND.type)}"))
    return record(
        tuple, [ops.bound(e, memory.load_optional_field(e, site, instance.leaves[0], n)) for n in wanted]
    )


@lowers(super)
def _super(e: Emitter, cls: Value, instance: Value) -> Value:
    if not issubclass(classes.implementation_of(instance), known(cls.type)):
        raise Unsupported("super() in a class method")
    return record((super, known(cls.type)), [instance])


def _of_parent(e: Emitter, cls: type, instance: Value, name: str) -> Value:
    order = classes.implementation_of(instance).__mro__
    owner = next((base for base in order[order.index(cls) + 1 :] if name in vars(base)), None)
    if owner is None or not (isinstance(vars(owner)[name], FunctionType) or owner is object):
        raise Unsupported(f"super().{name}")
    return record(MethodType, [_member(e, owner, name, vars(owner)[name]), instance])
