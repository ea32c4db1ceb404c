"""Notices when something has changed that a trace may have taken as a constant.

From a function it follows the globals, enclosed variables and attributes that its code names, through
helpers, modules, classes, instances and containers, and notes what each holds. If it meets something
whose changes it cannot see, or a library's function that is not known to be pure, the function is traced
again at every call.
"""

import abc
import collections
import decimal
import functools
import logging
import operator
import pathlib
import pickle
import random
import re
import sys
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from .. import _native
from .constants import Constant
from .origin import is_library, references
from .standins import original

#: With more to compare than this, tracing again is about as quick.
_MOST_OBJECTS, _MOST_BYTES = 4096, 2**17

_COMPILED_METHODS = (types.WrapperDescriptorType, types.MethodDescriptorType)
_CONSTANT = (
    *(type(None), type(...), int, float, complex, str, bytes, range, slice, decimal.Decimal),
    *(np.number, np.bool, np.dtype, np.ufunc, np.finfo, np.iinfo, _native.Function),
    *(
        re.Pattern,
        pathlib.PurePosixPath,
        pathlib.PureWindowsPath,
        logging.Logger,
        types.GetSetDescriptorType,
    ),
    *(types.MemberDescriptorType, type(collections.namedtuple("_", "x").x), *_COMPILED_METHODS),  # type: ignore[attr-defined]
)
_HOLDERS: dict[type, tuple[str, ...]] = {
    types.MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget",),
    functools.cached_property: ("func",),
    functools.partial: ("func", "args", "keywords"),
}
#: The libraries' modules whose functions and classes depend only on what they are given.
_PURE_MODULES = re.compile(
    r"""(_?(abc|bisect|builtins|cmath|collections(_abc)?|contextlib|copy|dataclasses|decimal|enum|fractions
        |functools|heapq|itertools|math|numbers|operator|re|statistics|struct|types|typing|warnings)
    |numpy\.(dtypes|exceptions|fft|linalg|polynomial)
    |numpy\._core\.(_ufunc_config|fromnumeric|function_base|numeric|numerictypes|shape_base)
    |numpy\.lib\._(function_base|polynomial|scimath|shape_base|twodim_base|type_check)_impl
    |numpy\.lib\.mixins
    |scipy\.(constants|integrate|interpolate|special)
    |samebits(?!\.(random|sar))
    )(\.|$)""",
    re.VERBOSE,
)
#: The same among NumPy's compiled functions and its classes, besides ufuncs and functions of arrays.
_PURE_IN_NUMPY = """arange array asanyarray asarray ascontiguousarray dtype empty errstate finfo frombuffer
    fromiter iinfo ndarray poly1d promote_types ufunc vectorize zeros"""
_PURE = {id(getattr(np, name)) for name in _PURE_IN_NUMPY.split()}
#: The built-in functions that read what the code does not name.
_READ_ANYTHING = {"globals", "eval", "exec", "open", "input", "__import__"}
_READ_ANY_ATTRIBUTE = {"getattr", "vars", "__dict__", "asdict", "astuple", "attrgetter"}
#: Bases that have no state.
_STATELESS = (object, abc.ABC, typing.Generic, typing.Protocol)
#: Compiled bases whose state is constant, or in a dictionary.
_TRANSPARENT = (types.SimpleNamespace, collections.OrderedDict, collections.defaultdict, *_CONSTANT)
_CONTAINERS = (tuple, frozenset, list, set, collections.deque)


class _Hidden(Exception):
    """Something may change unseen."""


class Watch:
    def __init__(self, *roots: object) -> None:
        self._items: list[tuple[Mapping[Any, Any], Any, Any]] = []
        self._attributes: list[tuple[Any, str, Any]] = []
        self._checks: list[Callable[[], bool]] = []
        #: Whether any of the code uses `is` on other things than constants.
        self.compares_identities = False
        #: The random generators that the code can reach, each with its state.
        self._generators: list[tuple[Any, bytes]] = []
        if not _Search(self).run(roots):
            self._items, self._attributes, self._checks = [], [], [lambda: False]

    def has_drawn(self) -> bool:
        """Whether a random generator has moved on."""
        return any(_state_of(generator) != state for generator, state in self._generators)

    def holds(self) -> bool:
        """Whether all is as it was."""
        for mapping, key, value in self._items:
            if mapping.get(key) is not value:
                return False
        try:
            for owner, name, value in self._attributes:
                if getattr(owner, name) is not value:
                    return False
        except (AttributeError, ValueError):
            return False
        return not self._checks or all(check() for check in self._checks)


class _Search:
    def __init__(self, watch: Watch) -> None:
        self.watch = watch
        self.pending: list[Any] = []
        self.visited: dict[int, Any] = {}
        #: The attributes that any of the code takes of anything.
        self.names: set[str] = set()
        self.takes_any = False
        #: The attributes of modules, classes and instances, each with those not yet followed.
        self.namespaces: list[tuple[Mapping[str, Any], set[str]]] = []

    def run(self, roots: Iterable[object]) -> bool:
        """Whether every change will be seen."""
        self.pending.extend(roots)
        is_complete = True
        while self.pending:
            while self.pending:
                value = self.pending.pop()
                if id(value) not in self.visited:
                    self.visited[id(value)] = value
                    try:
                        self.visit(value)
                    except _Hidden:
                        is_complete = False
                if len(self.visited) + len(self.pending) > _MOST_OBJECTS:
                    return False
            for namespace, rest in self.namespaces:
                for name in set(rest) if self.takes_any else rest & self.names:
                    rest.remove(name)
                    self.item(namespace, name)
        return is_complete

    def item(self, mapping: Mapping[Any, Any], key: Any) -> None:
        self.watch._items.append((mapping, key, mapping.get(key)))
        self.pending.append(mapping.get(key))

    def attribute(self, owner: Any, name: str) -> Any:
        try:
            value = getattr(owner, name)
        except (AttributeError, ValueError):
            return None
        self.watch._attributes.append((owner, name, value))
        return value

    def namespace(self, namespace: Mapping[Any, Any], whole: bool = False) -> None:
        size = len(namespace)
        self.watch._checks.append(lambda: len(namespace) == size)
        if whole:
            for key in list(namespace):
                self.item(namespace, key)
        else:
            self.namespaces.append((namespace, {k for k in namespace if not k.startswith("__")}))

    def visit(self, value: Any) -> None:
        kind = type(value)
        is_constant = issubclass(kind, _CONSTANT) and not issubclass(kind, pathlib.Path)
        if hasattr(kind, "_is_traced") or kind is type(np.sum):
            return
        if is_constant and is_library(kind.__module__):
            return
        if (state := _state_of(value)) is not None:
            self.watch._generators.append((value, state))
            raise _Hidden
        if kind in _HOLDERS:
            self.pending.extend(getattr(value, name) for name in _HOLDERS[kind])
        elif isinstance(value, types.FunctionType):
            self.function(value)
        elif isinstance(value, types.BuiltinFunctionType):
            if value.__module__ is None:
                self.pending.append(value.__self__)
            elif id(value) not in _PURE:
                _check_pure(value.__module__)
            if value.__module__ == "builtins" and value.__name__ in _READ_ANYTHING:
                raise _Hidden
        elif isinstance(value, types.ModuleType):
            self.namespace(vars(value))
        elif isinstance(value, type):
            self.bases(value)
        elif (
            kind in (np.ndarray, Constant)
            and value.nbytes <= _MOST_BYTES
            and not value.dtype.hasobject
        ):
            content = value.shape, value.dtype, value.tobytes()
            self.watch._checks.append(
                lambda: (value.shape, value.dtype, value.tobytes()) == content
            )
        elif is_library(kind.__module__) and hasattr(value, "__wrapped__"):
            self.pending.append(value.__wrapped__)
        else:
            self.instance(value)

    def function(self, function: types.FunctionType) -> None:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if is_library(module := function.__globals__.get("__name__")):
            # That of `functools.singledispatch` has a registry.
            self.pending.extend(
                getattr(function, name, None) for name in ("__wrapped__", "registry")
            )
            _check_pure(module)
            return
        found = references(self.attribute(function, "__code__"))
        self.watch.compares_identities |= found.compares_identities
        mentioned = found.attributes | {chain[0] for chain in found.globals}
        self.names |= found.attributes
        self.takes_any |= bool(mentioned & _READ_ANY_ATTRIBUTE)
        self.pending.extend(map(sys.modules.get, found.imports))
        for defaults in ("__defaults__", "__kwdefaults__"):
            if getattr(function, defaults):
                self.pending.append(self.attribute(function, defaults))
        if vars(function):
            self.namespace(vars(function))
        # A function that is defined while tracing has the stand-ins' globals.
        globals_ = getattr(function.__globals__, "real", function.__globals__)
        for name in {chain[0] for chain in found.globals}:
            self.watch._items.append((globals_, name, globals_.get(name)))
        enclosed = {name: self.attribute(cell, "cell_contents") for name, cell in cells.items()}
        for chains, values in ((found.globals, globals_), (found.enclosed, enclosed)):
            for name, *attributes in chains:
                self.chain(values.get(name), attributes)
        builtins = {chain[0] for chain in found.globals if chain[0] not in globals_}
        if builtins & _READ_ANYTHING or not found.imports <= sys.modules.keys():
            raise _Hidden

    def chain(self, value: Any, attributes: list[str]) -> None:
        """Of a library's module, it follows only what such a chain as `np.random.normal` names."""
        value = original(value)
        for name in attributes:
            if not isinstance(value, types.ModuleType) or not is_library(value.__name__):
                break
            module, value = vars(value), vars(value).get(name)
            if not callable(value) and not isinstance(value, types.ModuleType):
                self.watch._items.append((module, name, value))
        self.pending.append(value)

    def bases(self, kind: type) -> None:
        for base in kind.__mro__:
            if is_library(base.__module__):
                if id(base) not in _PURE and not issubclass(base, np.generic):
                    _check_pure(base.__module__)
                continue
            if isinstance(vars(base).get("__new__"), types.BuiltinFunctionType):
                raise _Hidden
            self.namespace(vars(base))
            # Python calls these without their names.
            for name, value in vars(base).items():
                is_special = name.startswith("__") and isinstance(value, types.FunctionType)
                if is_special and name not in (
                    "__repr__",
                    "__str__",
                    "__getstate__",
                    "__setstate__",
                ):
                    self.item(vars(base), name)

    def instance(self, value: Any) -> None:
        kind = type(value)
        self.pending.append(kind)
        bases = [
            base for base in kind.__mro__ if base not in _STATELESS and base.__module__ != "enum"
        ]
        for base in bases:
            if base in _CONTAINERS:
                self.container(value)
            elif base in (dict, types.MappingProxyType):
                self.namespace(value, whole=True)
            elif base not in _TRANSPARENT:
                for name, member in vars(base).items():
                    if isinstance(member, _COMPILED_METHODS) and member.__objclass__ is base:
                        raise _Hidden
                    if isinstance(member, types.MemberDescriptorType):
                        self.pending.append(self.attribute(value, name))
        if hasattr(value, "__dict__"):
            # A library's methods are not read, so they may take any attribute.
            have_methods = set(bases) - {types.SimpleNamespace}
            self.namespace(vars(value), any(is_library(base.__module__) for base in have_methods))

    def container(self, container: Any) -> None:
        if len(container) > _MOST_OBJECTS:
            raise _Hidden
        items = tuple(container)
        self.pending.extend(items)
        if not isinstance(container, tuple | frozenset):
            self.watch._checks.append(
                lambda: len(container) == len(items) and all(map(operator.is_, container, items))
            )


def _check_pure(module: object) -> None:
    if not _PURE_MODULES.match(str(module)):
        raise _Hidden


def _state_of(value: Any) -> bytes | None:
    """That of a random generator of Python, NumPy or samebits."""
    if isinstance(value, random.Random):
        # The system's has moved on whenever we look.
        return (
            value.randbytes(16)
            if type(value) is random.SystemRandom
            else pickle.dumps(value.getstate())
        )
    modules = [str(base.__module__) for base in type(value).__mro__]
    is_generator = any(name.startswith(("numpy.random.", "samebits.random")) for name in modules)
    return pickle.dumps(value) if is_generator else None
