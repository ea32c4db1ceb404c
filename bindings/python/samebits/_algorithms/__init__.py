"""NumPy's conventions around the core's algorithms, which take only dense arrays."""

from .products import dot as dot
from .products import matmul as matmul
from .products import vecdot as vecdot
from .reductions import argmax as argmax
from .reductions import argmin as argmin
from .reductions import cumsum as cumsum
from .reductions import max as max
from .reductions import mean as mean
from .reductions import min as min
from .reductions import norm as norm
from .reductions import std as std
from .reductions import sum as sum
from .reductions import var as var
from .scatter import add_at as add_at
from .scatter import bincount as bincount
