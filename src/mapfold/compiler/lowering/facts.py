"""What the walks have learnt so far. Facts only ever widen, so the walks come to rest."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from mapfold.compiler.lowering.types import (
    UNBOUND,
    Const,
    Record,
    Scalar,
    Site,
    Type,
    Union,
    Unsupported,
    parts_of,
    variant_types,
)

T = TypeVar("T")

_MOST_LEAVES = 256
_MOST_VARIANTS = 72
_DEEPEST = 10


class Facts:
    def __init__(self) -> None:
        self.changed = False
        self._types: dict[Hashable, Type] = {}
        self._kept: dict[Hashable, Any] = {}
        self._paths: dict[Hashable, int] = {}
        self._flags: set[Hashable] = set()
        self._tags: dict[Hashable, int] = {UNBOUND.type.kind: 0}  # so that zeroed memory is unbound

    def path(self, *steps: Hashable) -> int:
        """A short name for a place in the inlined program, the same in every walk."""
        return self._paths.setdefault(steps, len(self._paths) + 1)

    def tag(self, of: Type) -> int:
        return self._tags.setdefault(of.kind, len(self._tags))

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        """The same object in every walk."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: T = self._kept[key]
        return kept

    def holds(self, flag: Hashable) -> bool:
        return flag in self._flags

    def establish(self, flag: Hashable) -> None:
        self.changed |= flag not in self._flags
        self._flags.add(flag)

    def get(self, key: Hashable) -> Type | None:
        return self._types.get(key)

    def widen(self, key: Hashable, seen: Type) -> Type:
        """The type under `key`, made to cover `seen`. No code can have relied on a key that is new."""
        before = self._types.get(key, seen)
        after = self._types[key] = self.join(before, seen)
        self.changed |= after != before
        return after

    def widen_field(self, site: Site, name: str, seen: Type) -> Type:
        before = site.root.fields.get(name)
        after = seen if before is None else self.join(before, seen)
        if after != before:
            self.changed = True
            # The join may have merged this site with another, whose field then counts too.
            current = site.root.fields.get(name)
            site.root.fields[name] = after
            if current is not None and current != before:
                return self.widen_field(site, name, current)
        return after

    def share_layout(self, first: Site, second: Site, name: str) -> None:
        """Give a field one type in two sites, down to the order of its variants."""
        for source, target in ((second, first), (first, second)):
            if name in source.root.fields:
                self.widen_field(target, name, source.root.fields[name])
        if name in first.root.fields and not _same_layout(first.root.fields[name], second.root.fields[name]):
            self.changed = True
            older, newer = sorted((first.root, second.root), key=lambda site: site.age)
            newer.fields[name] = older.fields[name]

    def mark_captured(self, of: Type, visited: set[Site]) -> None:
        """Mark every object that can be reached from this type as outliving the record."""
        parts = parts_of(of)
        if isinstance(of, Site) and of.root not in visited:
            visited.add(of.root)
            self.changed |= not of.root.is_captured
            of.root.is_captured = True
            parts = tuple(of.root.fields.values())
        for part in parts:
            self.mark_captured(part, visited)

    def join(self, left: Type, right: Type) -> Type:
        """The narrowest type that covers both. It equals `left` if `left` already does."""
        if left == right:
            return left
        variants = {variant.kind: variant for variant in variant_types(left)}
        for variant in variant_types(right):
            variants[variant.kind] = self._join_alike(variants.get(variant.kind, variant), variant)
        joined = Union(tuple(variants.values())) if len(variants) > 1 else next(iter(variants.values()))
        if len(joined.leaves) > _MOST_LEAVES or len(variants) > _MOST_VARIANTS or _depth(joined) > _DEEPEST:
            raise Unsupported("a value whose type keeps growing")
        return joined

    def _join_alike(self, left: Type, right: Type) -> Type:
        if left == right:
            return left
        if isinstance(left, Record) and isinstance(right, Record):
            return Record(left.cls, tuple(map(self.join, left.fields, right.fields)))
        if isinstance(left, Site) and isinstance(right, Site):
            self._merge(left.root, right.root)
            return left
        assert isinstance(left, Const | Scalar) and isinstance(left.kind, Scalar)
        return left.kind

    def _merge(self, kept: Site, other: Site) -> None:
        if kept is other:
            return
        if other.age < kept.age:  # so that roots, which name routines, come to rest
            kept, other = other, kept
        self.changed = True
        other.merged_into = kept
        kept.is_captured |= other.is_captured
        for name, field in other.fields.items():
            self.widen_field(kept, name, field)


def _same_layout(left: Type, right: Type) -> bool:
    return left.kind == right.kind and all(map(_same_layout, parts_of(left), parts_of(right)))


def _depth(of: Type) -> int:
    return 1 + max(map(_depth, parts_of(of)), default=0)
