"""Kernels that are written in Python. Each module imports only those above it.

errors, trees, origin   TraceError; nested values; whose code a function is
graph, spans            The typed graph that a trace records; the bounds of its integers
traced                  The value that a traced function computes with
rows, ufuncs, routines  Our math functions, NumPy's ufuncs, and NumPy's other functions
table, element          Tables; the element's index and random numbers
lower, launch           From a graph to the compiled part; its calls
constants               Functions of constants
standins, watch         The globals that a traced function sees; noticing that they have changed
rules, derivative       Forward differentiation of a graph
autograd                PyTorch's gradients
fused                   Reductions and scatter of a launch's results
arguments, decorator    A call's arguments; the decorator
control, functions      `where` and loops; the math functions on traced values and tensors
"""

from . import routines as routines
from . import ufuncs as ufuncs
from .control import fma as fma
from .control import loop as loop
from .control import where as where
from .control import while_loop as while_loop
from .decorator import Kernel as Kernel
from .decorator import grad as grad
from .element import Stream as Stream
from .element import index as index
from .element import indices as indices
from .errors import TraceError as TraceError
from .table import Table as Table

kernel = Kernel
