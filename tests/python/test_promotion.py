"""The types of arguments and results."""

import itertools

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
TYPED = [make(3).astype(dtype) for dtype in DTYPES for make in (np.arange, np.array, np.int8)]
REALS = [*TYPED, 2, 2.5, [2], (2.5,)]


def test_reals_are_promoted_as_in_numpy_but_never_to_float16():
    for x, y in itertools.product(REALS, REALS):
        dtype = np.promote_types(np.hypot(x, y).dtype, "f4")
        assert_same_bits(sb.hypot(x, y), sb.hypot(np.array(x, dtype), np.array(y, dtype)))
        assert sb.hypot(x, y).dtype == dtype, (x, y)


def test_complex_numbers_are_promoted_as_in_numpy():
    for x, z in itertools.product(REALS, [2j, np.complex64(2j), np.complex128(2j), [2j]]):
        assert_same_bits(sb.add(x, z), np.add(x, z))


def test_an_integer_parameter_leaves_the_precision_alone():
    assert_same_bits(sb.pown(np.float32(2), np.arange(3)), np.array([1, 2, 4], "f4"))
    assert_same_bits(sb.pown(np.complex64(2j), np.uint64(2)), np.complex64(-4))
    assert_same_bits(sb.pown(2, np.int8([True, 3])), [2.0, 8.0])


@pytest.mark.parametrize("dtype", ["f8", ">f8", "i4", "i8", ">i8", ">u8"])
@pytest.mark.parametrize("stored", ["f8", ">f8"])
def test_arrays_without_dimensions_are_converted(dtype, stored):
    x, out = np.array(4, dtype), np.zeros((), stored)
    assert sb.sqrt(x, out=out) is out and (out, sb.sum(x)) == (2, 4)


def test_scalars_give_scalars():
    for x in 1, 1.0, True, np.float64(1), np.array(1.0), np.array(1, ">i8"):
        assert type(sb.exp(x)) is np.float64 and sb.exp(x) == np.e
    assert type(sb.abs(np.complex64(1))) is np.float32 and type(sb.cis(1)) is np.complex128
    assert sb.isnan(np.nan) is np.True_ and sb.isnan(1) is np.False_
    assert sb.sincos(0) == (0, 1) and sb.sin([0]).shape == (1,)


@pytest.mark.parametrize(
    "x",
    ["1", None, [1, None], [2**70], np.datetime64(1, "s"), np.timedelta64(1, "s"), {1: 2}],
    ids=repr,
)
def test_what_is_not_a_number_is_refused(x):
    with pytest.raises(TypeError, match="`x` of sin has dtype"):
        sb.sin(x)


def test_a_ragged_list_is_refused():
    with pytest.raises(ValueError, match="inhomogeneous"):
        sb.sin([[1], [1, 2]])


@pytest.mark.parametrize("dtype", [np.longdouble, np.clongdouble])
def test_extended_precision_is_refused(dtype):
    with pytest.raises(TypeError, match="double precision would round it"):
        sb.exp(np.ones(2, dtype))


def test_the_wrong_kind_of_number_is_refused():
    with pytest.raises(TypeError, match="`x` of erf must be real, not complex"):
        sb.erf([1j])
    with pytest.raises(TypeError, match="`n` of pown must be an integer, not a float"):
        sb.pown(2, 2.0)


FORMS = [int, np.array, lambda n: np.array([0] * 999 + [n], np.array(n).dtype.newbyteorder())]


@pytest.mark.parametrize("form", FORMS)
def test_integers_never_round_or_wrap(form):
    out = np.zeros(1000)
    for n in 2**53 + 1, -(2**53) - 1, 2**63 - 1, 2**64 - 1:
        with pytest.raises(ValueError, match=f"`x` of cos holds {n}, which float64 cannot"):
            sb.cos(form(n), out=out)
    for n in 2**31, -(2**31) - 1, 2**64 - 1:
        with pytest.raises(ValueError, match=f"`n` of jn holds {n}, which int32 cannot"):
            sb.jn(form(n), 1.0, out=out)
    assert not out.any()
    for n in 2**53 - 1, 2**53 + 2, -(2**63), 2**64 - 2**11:
        assert int(sb.trunc(form(n)).flat[-1]) == n
    assert sb.pown(-1, form(2**31 - 1)).flat[-1] == -1 and sb.pown(-1, form(-(2**31))).flat[-1] == 1


def test_other_integers_that_do_not_fit():
    with pytest.raises(ValueError, match="holds 2147483648"):
        sb.pown(1, np.uint32([2**31]))
    with pytest.raises(ValueError, match="float64 cannot hold"):
        sb.log(10**400)
    assert sb.log2(2**100) == 100


def test_a_python_float_warns_when_it_overflows_single_precision():
    with pytest.warns(RuntimeWarning, match=r"`y` of fmin is 1e\+300, which overflows float32"):
        assert_same_bits(sb.fmin(np.float32(2), 1e300), np.float32(2))
