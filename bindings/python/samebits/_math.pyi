# Types for the math functions, by their number of arguments and the type of their results.
# test_stubs.py holds the list at the end to the library's table.

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypedDict, TypeVar, overload

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

_Scalar: TypeAlias = complex | np.number[Any] | np.bool
_Host: TypeAlias = _Scalar | NDArray[Any] | Sequence[Any]
_R_co = TypeVar("_R_co", bound=np.generic, covariant=True)
_S_co = TypeVar("_S_co", bound=np.generic, covariant=True)

class _Options(TypedDict, total=False):
    tier: str
    device: str | None
    threads: int | None

class _Function(Protocol):
    __name__: str
    @property
    def nin(self) -> int: ...
    @property
    def nout(self) -> int: ...

class _Unary(_Function, Protocol[_R_co]):
    @overload
    def __call__(self, x: _Scalar, /, **options: Unpack[_Options]) -> _R_co: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, x: _Host, /, **options: Unpack[_Options]) -> NDArray[_R_co]: ...
    @overload
    def __call__(self, x: object, /, *, out: object = None, **options: Unpack[_Options]) -> Any: ...

class _Binary(_Function, Protocol[_R_co]):
    @overload
    def __call__(self, x: _Scalar, y: _Scalar, /, **options: Unpack[_Options]) -> _R_co: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, x: _Host, y: _Host, /, **options: Unpack[_Options]) -> NDArray[_R_co]: ...
    @overload
    def __call__(
        self, x: object, y: object, /, *, out: object = None, **options: Unpack[_Options]
    ) -> Any: ...

class _Ternary(_Function, Protocol[_R_co]):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, x: _Scalar, y: _Scalar, z: _Scalar, /, **options: Unpack[_Options]
    ) -> _R_co: ...
    @overload
    def __call__(
        self, x: _Host, y: _Host, z: _Host, /, **options: Unpack[_Options]
    ) -> NDArray[_R_co]: ...
    @overload
    def __call__(
        self, x: object, y: object, z: object, /, *, out: object = None, **options: Unpack[_Options]
    ) -> Any: ...

class _Pair(_Function, Protocol[_R_co, _S_co]):
    @overload
    def __call__(self, x: _Scalar, /, **options: Unpack[_Options]) -> tuple[_R_co, _S_co]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(
        self, x: _Host, /, **options: Unpack[_Options]
    ) -> tuple[NDArray[_R_co], NDArray[_S_co]]: ...
    @overload
    def __call__(
        self, x: object, /, *, out: tuple[object, object] | None = None, **options: Unpack[_Options]
    ) -> tuple[Any, Any]: ...

_Real: TypeAlias = np.floating[Any]
_Complex: TypeAlias = np.complexfloating[Any, Any]
# It is as complex as the argument.
_Either: TypeAlias = Any

sin: _Unary[_Either]
cos: _Unary[_Either]
sincos: _Pair[_Real, _Real]
tan: _Unary[_Either]
sinpi: _Unary[_Real]
cospi: _Unary[_Real]
asin: _Unary[_Either]
acos: _Unary[_Either]
atan: _Unary[_Either]
atan2: _Binary[_Real]
exp: _Unary[_Either]
exp2: _Unary[_Real]
exp10: _Unary[_Real]
expm1: _Unary[_Real]
log: _Unary[_Either]
log2: _Unary[_Real]
log10: _Unary[_Real]
log1p: _Unary[_Real]
logaddexp: _Binary[_Real]
expit: _Unary[_Real]
pow: _Binary[_Either]
powr: _Binary[_Real]
pown: _Binary[_Either]
sqrt: _Unary[_Either]
rsqrt: _Unary[_Real]
cbrt: _Unary[_Real]
hypot: _Binary[_Real]
sinh: _Unary[_Either]
cosh: _Unary[_Either]
tanh: _Unary[_Either]
asinh: _Unary[_Either]
acosh: _Unary[_Either]
atanh: _Unary[_Either]
erf: _Unary[_Real]
erfc: _Unary[_Real]
erfinv: _Unary[_Real]
ndtr: _Unary[_Real]
ndtri: _Unary[_Real]
tgamma: _Unary[_Real]
lgamma: _Unary[_Real]
digamma: _Unary[_Real]
i0: _Unary[_Real]
i1: _Unary[_Real]
sinc: _Unary[_Real]
sinc_sphere: _Unary[_Real]
sinc_disc: _Unary[_Real]
j0: _Unary[_Real]
j1: _Unary[_Real]
jn: _Binary[_Real]
si: _Unary[_Real]
trunc: _Unary[_Real]
floor: _Unary[_Real]
ceil: _Unary[_Real]
round: _Unary[_Real]
rint: _Unary[_Real]
fmod: _Binary[_Real]
remainder: _Binary[_Real]
nextafter: _Binary[_Real]
ldexp: _Binary[_Real]
frexp: _Pair[_Real, np.int32]
abs: _Unary[_Real]
copysign: _Binary[_Real]
fmin: _Binary[_Real]
fmax: _Binary[_Real]
clamp: _Ternary[_Real]
square: _Unary[_Real]
cube: _Unary[_Real]
isnan: _Unary[np.bool]
isinf: _Unary[np.bool]
isfinite: _Unary[np.bool]
isnormal: _Unary[np.bool]
signbit: _Unary[np.bool]
cadd: _Binary[_Complex]
add: _Binary[_Either]
csub: _Binary[_Complex]
sub: _Binary[_Either]
conj: _Unary[_Either]
cmul: _Binary[_Complex]
mul: _Binary[_Either]
cdiv: _Binary[_Complex]
div: _Binary[_Either]
cpown: _Binary[_Complex]
cpow: _Binary[_Complex]
csqrt: _Unary[_Complex]
cexp: _Unary[_Complex]
clog: _Unary[_Complex]
cabs: _Unary[_Real]
carg: _Unary[_Real]
arg: _Unary[_Real]
cis: _Unary[_Complex]
phasor: _Unary[_Complex]
csin: _Unary[_Complex]
ccos: _Unary[_Complex]
ctan: _Unary[_Complex]
csinh: _Unary[_Complex]
ccosh: _Unary[_Complex]
ctanh: _Unary[_Complex]
casin: _Unary[_Complex]
cacos: _Unary[_Complex]
catan: _Unary[_Complex]
casinh: _Unary[_Complex]
cacosh: _Unary[_Complex]
catanh: _Unary[_Complex]
