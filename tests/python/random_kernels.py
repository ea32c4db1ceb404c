"""Seeded random kernels, over every type and most operations, and random bits to give them."""

import random

import numpy as np

import samebits as sb

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16"]
WHOLE = [np.add, np.subtract, np.multiply, np.floor_divide, np.remainder, np.minimum, np.maximum]
OPERATIONS = {
    "b": [np.logical_and, np.logical_or, np.logical_xor, np.logical_not],
    "i": [*WHOLE, np.bitwise_and, np.bitwise_xor, np.left_shift, np.right_shift, np.abs, np.invert],
    "f": [
        *WHOLE,
        *[np.divide, np.sqrt, np.floor, np.ceil, np.trunc, np.rint, np.abs, np.negative],
        *[np.copysign, np.sin, np.exp, np.log, np.hypot, np.power, np.arctan2, np.fmax],
    ],
    "c": [np.add, np.subtract, np.multiply, np.divide, np.conjugate],
}
OPERATIONS["u"] = OPERATIONS["i"]
COMPARISONS = [np.less, np.less_equal, np.equal, np.not_equal]


class Program:
    """Calling it traces, and gives the same trace each time."""

    def __init__(self, seed, steps):
        self.seed, self.steps = seed, steps
        chosen = random.Random(seed)
        self.types = [np.dtype(name) for name in [*chosen.sample(TYPES, 3), "f4", "f8"]]
        self.table_type = np.dtype(chosen.choice(TYPES))

        def function(a, b, c, d, e, table: sb.Table):
            writer = _Writer(random.Random(seed), table)
            values = writer.extend([a, b, c, d, e, sb.index()], steps, depth=0)
            return tuple(values[6:])

        self.kernel = sb.kernel(function)

    def arguments(self, count=1000):
        """Some are one value for all elements, and some are strided."""
        rng = np.random.default_rng(self.seed)
        layouts = [np.s_[:count], np.s_[:count], np.s_[::-2], 0]
        chosen = [layouts[0], *(layouts[k] for k in rng.integers(0, 4, 4))]
        arrays = [bits(rng, t, 2 * count)[at] for t, at in zip(self.types, chosen, strict=True)]
        return [*arrays, bits(rng, self.table_type, rng.choice([0, 1, 37, 300]))]


def bits(rng, dtype, count):
    """Any bits, among ordinary numbers and those at which operations change their ways."""
    if dtype.kind == "b":
        return rng.random(count) < 0.5
    if dtype.kind == "c":
        return bits(rng, np.dtype(dtype.char.lower()), 2 * count).view(dtype)
    if dtype.kind == "f":
        tiny = np.finfo(dtype).smallest_subnormal
        special = [0, -0.0, tiny, -999 * tiny, np.finfo(dtype).tiny, np.inf, -np.inf, np.nan, 2**31]
        ordinary = rng.normal(0, 9, count).astype(dtype)
    else:
        special = [0, 1, 32, 64, np.iinfo(dtype).min, np.iinfo(dtype).max]
        ordinary = rng.integers(-40, 40, count).astype(dtype)
    anything = np.frombuffer(rng.bytes(count * dtype.itemsize), dtype)
    choices = [anything, ordinary, ordinary, rng.choice(np.array(special, dtype), count)]
    return np.choose(rng.integers(0, 4, count), choices)


class _Writer:
    def __init__(self, chosen, table):
        self.chosen, self.table = chosen, table

    def pick(self, values, dtype=None):
        """Later values are likelier, so that chains grow long."""
        x = values[max(self.chosen.randrange(len(values)) for _ in range(2))]
        if dtype is None:
            return x
        keeps_parts = x.dtype.kind != "c" or np.dtype(dtype).kind == "c"
        return (x if keeps_parts else x.imag).astype(dtype)

    def extend(self, values, steps, depth):
        values = list(values)
        for _ in range(steps):
            values.append(self.step(values, depth))
        return values

    def step(self, values, depth):
        x, way = self.pick(values), self.chosen.randrange(12)
        if way == 0:
            return self.pick(values, self.chosen.choice(TYPES))
        if way == 1:
            return self.table[self.pick(values, self.chosen.choice(["i1", "i4", "u4", "i8"]))]
        if way == 2:
            return np.where(self.condition(values), x, self.pick(values, x.dtype))
        if way == 3:
            return self.condition(values)
        if way == 4 and x.dtype.kind == "f":
            return sb.fma(x, self.pick(values, x.dtype), self.pick(values, x.dtype))
        if way == 5 and depth < 2:
            return self.loop(values, depth)
        operation = self.chosen.choice(OPERATIONS[x.dtype.kind])
        others = [self.pick(values, x.dtype) for _ in range(operation.nin - 1)]
        if others and self.chosen.random() < 0.2:
            others = [x.dtype.type(self.chosen.choice([0, 1, 2, 7]))]
        return operation(x, *others)

    def condition(self, values):
        dtype = self.chosen.choice(TYPES[1:-2])
        return self.chosen.choice(COMPARISONS)(self.pick(values, dtype), self.pick(values, dtype))

    def loop(self, values, depth):
        state = self.pick(values), self.pick(values)
        seed, way = self.chosen.random(), self.chosen.randrange(3)

        # A step may be traced more than once.
        def step(counter, state):
            inner = _Writer(random.Random(seed), self.table)
            found = inner.extend([*values, np.int32(0) + counter, *state], 4, depth + 1)
            return inner.pick(found[-3:], state[0].dtype), inner.pick(found[-6:], state[1].dtype)

        if way < 2:
            return sb.loop(self.pick(values, "u4") % 5 if way else 3, step, state)[0]

        def goes_on(state):
            inner = _Writer(random.Random(seed), self.table)
            return (state[0] < 6) & inner.condition([*values, *state[1]])

        def counted(state):
            return state[0] + 1, step(*state)

        return sb.while_loop(goes_on, counted, (np.int32(0), state))[1][0]
