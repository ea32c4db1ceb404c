"""Tells a user's code from that of Python, NumPy, SciPy and samebits, and what it refers to."""

import dis
import functools
import inspect
import sys
import sysconfig
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any, NamedTuple

_STANDARD = sysconfig.get_path("stdlib")


def is_library(module: object) -> bool:
    """Whether the module of this name is one whose code and globals stay as they are."""
    root = str(module).partition(".")[0]
    if root in ("numpy", "scipy", "samebits"):
        return True
    # A user's `wave.py` hides the standard one.
    file = getattr(sys.modules.get(root), "__file__", None) or _STANDARD
    return root in sys.stdlib_module_names and (file.startswith(_STANDARD) or root[0] == "_")


class References(NamedTuple):
    """What a function, and those that are defined in it, take from outside."""

    #: Each global or enclosed variable, with the attributes that are taken of it in turn.
    globals: frozenset[tuple[str, ...]]
    enclosed: frozenset[tuple[str, ...]]
    attributes: frozenset[str]
    imports: frozenset[str]
    #: The variables of closures that are assigned to.
    rebound: frozenset[str]
    writes_globals: bool
    #: Whether it has an `is` other than with a constant.
    compares_identities: bool


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@functools.lru_cache(1024)
def references(code: CodeType) -> References:
    globals_: list[list[str]] = []
    enclosed: list[list[str]] = []
    rebound = set()
    attributes, imports, writes, compares = set(), set(), False, False
    for each in _nested(code):
        chain: list[str] = []
        previous = ""
        for instruction in dis.get_instructions(each):
            operation, name = instruction.opname, instruction.argval
            if operation == "EXTENDED_ARG":
                continue
            if operation in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"):
                attributes.add(name)
                chain.append(name)
            elif operation in ("LOAD_GLOBAL", "LOAD_NAME"):
                globals_.append(chain := [name])
            elif operation in ("LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF"):
                enclosed.append(chain := [name])
            else:
                chain = []
            if operation == "STORE_DEREF":
                rebound.add(name)
            if operation == "IMPORT_NAME":
                imports.add(name)
            # A class's body reads the globals directly, as an assignment writes them.
            writes |= operation in ("STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_NAME")
            compares |= operation == "IS_OP" and previous != "LOAD_CONST"
            previous = operation
    return References(
        frozenset(map(tuple, globals_)),
        frozenset(map(tuple, enclosed)),
        frozenset(attributes),
        frozenset(imports),
        frozenset(rebound),
        writes,
        compares,
    )


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """A ufunc's has only its operands."""
    if hasattr(function, "nin") and hasattr(function, "nout"):
        kind = inspect.Parameter.POSITIONAL_ONLY
        return inspect.Signature(
            [inspect.Parameter(f"x{k + 1}", kind) for k in range(function.nin)]
        )
    return inspect.signature(function)
