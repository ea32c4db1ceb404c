"""The error for whatever cannot be traced."""

import inspect
import linecache
from types import CodeType

from .origin import is_library


class TraceError(TypeError):
    """A kernel does something that cannot be traced. The message has the line, and what to write."""

    __module__ = "samebits"


def _is_passed(module: str) -> bool:
    """`uncompiled` puts one of PyTorch's frames among ours."""
    return is_library(module) or module.startswith("torch._dynamo")


def users_line() -> tuple[str, int]:
    """The file and line of the innermost call that is not in a library."""
    frame = inspect.currentframe()
    while frame and frame.f_back and _is_passed(str(frame.f_globals.get("__name__"))):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)


def refusal(message: str, definition: CodeType | None = None) -> TraceError:
    """An error at the user's current line, or else at the start of a function's definition."""
    file, line = (definition.co_filename, definition.co_firstlineno) if definition else users_line()
    source = linecache.getline(file, line).strip()
    return TraceError(f"{file}:{line}: {message}" + (source and f"\n    {source}"))
