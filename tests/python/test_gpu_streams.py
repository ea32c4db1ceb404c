"""What only a real GPU can show: the order of streams, every kernel, and huge arrays."""

import numpy as np
import pytest
from cuda_libraries import Library
from support import assert_same_bits, sample_arguments

import samebits as sb

N = 1 << 20
X = np.random.default_rng(1).uniform(-9, 9, (4, 5, 6))
SPIN = """extern "C" __global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}"""


class Streams(Library):
    def stream(self):
        """The legacy default stream does not wait for this one by itself."""
        if self.name == "cupy":
            return self.xp.cuda.Stream(non_blocking=True)
        return self.xp.cuda.stream(self.xp.cuda.Stream())

    def stall(self):
        """Keeps the current stream busy for about a quarter of a second."""
        if self.name == "cupy":
            self.xp.RawKernel(SPIN, "spin")((1,), (1,), (np.int64(400_000_000),))
        else:
            self.xp.cuda._sleep(400_000_000)

    def is_busy(self):
        if self.name == "cupy":
            return not self.xp.cuda.get_current_stream().done
        return not self.xp.cuda.current_stream().query()

    def finish(self):
        (self.xp.cuda.Device() if self.name == "cupy" else self.xp.cuda).synchronize()


@pytest.fixture(params=["cupy", "torch"])
def gpu(request):
    return Streams(request.param)


# The first round of each test loads kernels and fills pools, and that waits for the whole device.
ROUNDS = (2.0, 3.0, 4.0)


@pytest.mark.parametrize("step", [1, 2])
def test_a_slow_producer_is_waited_for(gpu, step):
    x, stream = gpu.put(np.zeros(N)), gpu.stream()
    for value in ROUNDS:
        gpu.finish()
        with stream:
            gpu.stall()
            x[...] = value
            assert gpu.is_busy() or value == ROUNDS[0]
            y = sb.square(x[::step]) + 1
            assert (gpu.get(y) == value**2 + 1).all()


def test_a_slow_reader_of_out_is_waited_for(gpu):
    out, stream = gpu.put(np.zeros(N)), gpu.stream()
    for value in ROUNDS:
        x, before = gpu.put(np.full(N, value)), gpu.get(out)
        gpu.finish()
        with stream:
            gpu.stall()
            kept = out + 0
            assert gpu.is_busy() or value == ROUNDS[0]
            sb.square(x, out=out)
            assert_same_bits(gpu.get(kept), before)
            assert (gpu.get(out) == value**2).all()
            del kept


def test_a_consumer_on_any_stream_finds_the_result(gpu):
    stream = gpu.stream()
    for value in ROUNDS:
        x = gpu.put(np.full(N, value))
        gpu.finish()
        gpu.stall()
        y = sb.square(x)
        with stream:
            assert (gpu.get(y + 1) == value**2 + 1).all()


def test_a_slow_producer_of_jax_is_waited_for():
    gpu = Library("jax")
    jnp = gpu.xp.numpy

    @gpu.xp.jit
    def slow(one, value):
        return value * gpu.xp.lax.fori_loop(0, 30, lambda _, x: x @ one / len(one), one)

    one = jnp.ones((4096, 4096))
    for value in ROUNDS:
        assert (gpu.get(sb.square(slow(one, value)) + 1) == value**2 + 1).all()


@pytest.mark.parametrize("precision", ["f4", "f8"])
def test_every_function_gives_the_bits_of_the_cpu(precision):
    gpu = Library("cupy")
    for function in sb._native.functions.values():
        gpu.check(function, *sample_arguments(function, precision))


def test_host_arrays_on_a_named_gpu():
    Library("cupy")
    x = np.linspace(-9, 9, 300_000)[::2]
    assert_same_bits(sb.sin(x, device="cuda"), sb.sin(x))
    assert_same_bits(sb.sum(x, device="cuda"), sb.sum(x))


@pytest.mark.parametrize("name", ["cupy", "torch", "jax"])
def test_a_kernel_is_reduced_and_scattered_where_its_arrays_are(name):
    gpu = Library(name)
    kernel = sb.kernel(lambda x, y: (abs(x).astype("i4"), x * y))
    gpu.check(kernel.sum, X, X[0], axis=1)
    gpu.check(kernel.argmax, X, X[:, :1].astype("f2"))
    if gpu.name != "jax":
        found, expected = gpu.put(np.ones(9)), np.ones(9)
        kernel.add_at(found, gpu.put(X), gpu.put(X[0]))
        kernel.add_at(expected, X, X[0])
        assert_same_bits(gpu.get(found), expected)


def test_libraries_are_not_mixed():
    with pytest.raises(TypeError, match="CuPy and PyTorch cannot be mixed"):
        sb.hypot(Library("cupy").put([1.0]), Library("torch").put([1.0]))


def test_more_than_2_to_the_31_elements():
    gpu, shape = Library("torch"), (2**15 + 1, 2**16)
    if gpu.xp.cuda.mem_get_info()[0] < 30 << 30:
        pytest.skip("it needs 30 GiB of GPU memory")
    column, row = (np.arange(n, dtype="f4") for n in shape)
    x = sb.hypot(gpu.put(column[:, None]), gpu.put(row))
    y = sb.sqrt(x)
    sb.sqrt(y, out=y)
    rows = [0, 2**14 - 1, 2**14, 2**15 - 1, 2**15]
    assert_same_bits(gpu.get(y[rows]), sb.sqrt(sb.sqrt(sb.hypot(column[rows, None], row))))
    # A row's length is a power of two, so the rows' sums lie on the tree of the whole.
    sums = np.array([sb.sum(sb.hypot(c, row)) for c in column])
    assert_same_bits(gpu.get(sb.sum(x)), sb.sum(sums))
    del x, y
    gpu.xp.cuda.empty_cache()
