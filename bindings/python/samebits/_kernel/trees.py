"""Values that are nested in tuples, lists, dictionaries and dataclasses."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class Branch(NamedTuple):
    """The form of a container. `None` stands for a leaf."""

    kind: Any
    keys: tuple[Any, ...]
    children: tuple["Branch | None", ...]


def flatten(tree: Any, leaves: list[Any], lists: bool = True) -> Branch | None:
    """Appends its leaves, and gives its form. Without `lists`, a list is a leaf."""
    kind = type(tree)
    keys: tuple[Any, ...] = ()
    if kind is tuple or (kind is list and lists) or _is_named_tuple(kind):
        children = tree
    elif kind is dict:
        keys, children = tuple(tree), tree.values()
    elif dataclasses.is_dataclass(kind) and not hasattr(kind, "__array__"):
        fields = [field.name for field in dataclasses.fields(kind)]
        keys = tuple(dict.fromkeys([*fields, *getattr(tree, "__dict__", ())]))
        children = [getattr(tree, key) for key in keys]
    else:
        leaves.append(tree)
        return None
    return Branch(kind, keys, tuple([flatten(child, leaves, lists) for child in children]))


def unflatten(form: Branch | None, leaves: Iterable[Any]) -> Any:
    return _build(form, iter(leaves))


def leaves_like(form: Branch | None, tree: Any) -> list[Any] | None:
    """The leaves of `tree` in the order of `form`, if it has that form. A list fits a tuple."""
    leaves: list[Any] = []
    own = flatten(tree, leaves)
    found, wanted = dict(zip(paths(own), leaves, strict=True)), list(paths(form))
    return [found[path] for path in wanted] if found.keys() == set(wanted) else None


def paths(form: Branch | None, start: str = "") -> Iterator[str]:
    """How each leaf is reached, such as `[0]['x']`."""
    if form is None:
        yield start
        return
    for number, child in enumerate(form.children):
        yield from paths(child, f"{start}[{form.keys[number] if form.keys else number!r}]")


def kinds(form: Branch | None) -> set[type]:
    """The classes of its containers."""
    return {form.kind}.union(*map(kinds, form.children)) if form else set()


def describe(tree: Any) -> str:
    """Its form, for a message."""
    form = flatten(tree, [])
    if form is None:
        return "None" if tree is None else "one value"
    return _outline(form)


def _outline(form: Branch | None) -> str:
    if form is None:
        return "_"
    return f"({', '.join(map(str, form.keys) if form.keys else map(_outline, form.children))})"


def _is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_make")


def _build(form: Branch | None, leaves: Iterator[Any]) -> Any:
    if form is None:
        return next(leaves)
    children = [_build(child, leaves) for child in form.children]
    if form.kind in (tuple, list):
        return form.kind(children)
    if form.kind is dict:
        return dict(zip(form.keys, children, strict=True))
    if _is_named_tuple(form.kind):
        return form.kind._make(children)
    instance = object.__new__(form.kind)
    for key, child in zip(form.keys, children, strict=True):
        object.__setattr__(instance, key, child)
    return instance
