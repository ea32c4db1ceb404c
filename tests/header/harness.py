"""Arguments for every function, the library's results, and kernels that ask the header for its own.

A kernel passes products as arguments and adds to each result, so that a compiler has the chance to
fuse the caller's arithmetic with the header's.
"""

import itertools
import os
import re
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
BINARY = Path(os.environ.get("SAMEBITS_BIN", ROOT / "target/debug/samebits")).absolute()
TIERS = ["precise", "fast", "rough", "native"]
# The C type of the second result, where there is one. `None` is that of the first.
PAIRS = {"sincos": None, "frexp": "int"}
REALS = {np.float32: "float", np.float64: "double"}
COUNT = 4096
# The last elements have ordinary arguments, and the others have factors of 1 and addends of -0.
ORDINARY = slice(COUNT - 1024, COUNT)
# Between them they have every operation, a loop, both tables, and each shape of signature.
SAMPLE = [
    "sincos",
    "sinpi",
    "pow",
    "erf",
    "jn",
    "frexp",
    "round",
    "floor",
    "ceil",
    "square",
    "clamp",
    "signbit",
    "cadd",
    "cmul",
    "cabs",
]


def samebits(*arguments, status=0):
    line = [BINARY, *map(str, arguments)]
    result = subprocess.run(line, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == status, result.stderr
    return result


def reals(dtype, width, random):
    """Columns of special, huge, subnormal and ordinary numbers."""
    info = np.finfo(dtype)
    sizes = [0, np.inf, 1, np.nan, info.max, info.smallest_subnormal, 2, 0.5, 1.5, info.tiny]
    sizes += [1 - info.epsneg, 1 + info.eps, 1 / info.eps, 1 / info.eps - 0.5, 3, np.pi]
    specials = np.array([sign * size for size in sizes for sign in (1, -1)], dtype)
    # The second NaN becomes a signalling one, whose bits follow those of infinity.
    specials[7:8].view(f"u{specials.itemsize}")[:] = specials[2:3].view(f"u{specials.itemsize}") + 1
    radix = int(1024.5 ** (1 / width))
    combined = np.array(list(itertools.product(specials[:radix], repeat=width)))

    shape = (COUNT, width)
    signs, fractions = random.choice([-1, 1], shape), random.uniform(1, 2, shape)
    exponents = [(-10, 10), (-70, 70), (info.minexp - info.nmant, info.minexp + 2)]
    exponents += [(info.maxexp - 4, info.maxexp - 1)]
    families = [np.ldexp(signs * fractions, random.integers(*ends, shape)) for ends in exponents]
    families += [random.uniform(-1.1, 1.1, shape) * info.maxexp, random.choice(specials, shape)]
    families += [random.integers(-200, 200, shape) * unit for unit in (0.5, np.pi / 2)]
    families = [family.astype(dtype) for family in families]
    families += [np.frombuffer(random.bytes(families[0].nbytes), dtype).reshape(shape)]
    # Half of the elements take all their numbers from one family.
    choice = random.integers(len(families), size=shape)
    choice[::2] = choice[::2, :1]
    values = np.choose(choice, families)
    values[: len(combined)] = combined
    values[ORDINARY] = (random.uniform(-1, 1, shape) * random.choice([1, 4, 12], shape))[ORDINARY]
    return values.T.copy()


class Case:
    """One function in one precision."""

    def __init__(self, name, parameters, dtype, folder):
        self.name, self.parameters, self.dtype = name, parameters, dtype
        self.suffix = "f" if dtype == np.float32 else ""
        self.kernel = f"run_{name}_{REALS[dtype]}"
        random = np.random.default_rng(list(self.kernel.encode()))
        width = sum({"z": 2, "w": 2, "n": 0}.get(parameter, 1) for parameter in parameters)
        self.values = reals(dtype, width, random)
        self.factors = np.ones_like(self.values)
        self.factors[:, ORDINARY] = random.uniform(0.5, 1, self.values.shape)[:, ORDINARY]
        if name == "conj":
            # It rounds nothing, so on a GPU the caller's own product meets the caller's own sum.
            self.factors[:] = 1
        self.addends = np.full(COUNT, -0.0, dtype)
        self.addends[ORDINARY][::2] = random.uniform(-1, 1, COUNT)[ORDINARY][::2]
        orders = [*range(-10, 11), 31, -64, 100, 1023, 2**24 + 1, 2**31 - 1, -(2**31)]
        self.integers = random.choice(orders, COUNT).astype(np.int32)
        with np.errstate(all="ignore"):
            # Multiplying by 1 would quieten a signalling NaN.
            self.products = np.where(self.factors == 1, self.values, self.values * self.factors)
        # A CPU runs `rough` for `native`.
        results = [self.evaluate(tier, folder) for tier in TIERS[:3]]
        self.gives_complex = np.iscomplexobj(results[0][0])
        self.expected = np.array([self.parts(result) for result in [*results, results[2]]], dtype)

    def evaluate(self, tier, folder):
        columns, paths = iter(self.products), []
        for parameter in self.parameters:
            array = self.integers if parameter == "n" else next(columns)
            if parameter in ("z", "w"):
                pairs = np.stack([array, next(columns)], axis=-1)
                array = pairs.view(np.result_type(self.dtype, np.complex64))[:, 0]
            paths.append(folder / f"{parameter}.npy")
            np.save(paths[-1], array)
        outputs = [folder / f"result{k}.npy" for k in range(2 if self.name in PAIRS else 1)]
        options = [f"--output={path}" for path in outputs]
        samebits(
            "eval", self.name, *paths, *options, f"--tier={tier}", "--device=cpu", "--threads=1"
        )
        return [np.load(path) for path in outputs]

    def parts(self, results):
        return [results[0].real, results[0].imag] if self.gives_complex else results

    def source(self, spell):
        """The kernel. `spell(self, tier)` gives the function's name and its complex type."""
        real, lines = REALS[self.dtype], []
        for number, tier in enumerate(TIERS):
            function, pair = spell(self, tier)
            columns = (f"IN({k * COUNT} + i)" for k in itertools.count())
            setup, arguments = "", []
            for name in self.parameters:
                if name in ("z", "w"):
                    setup += f"PAIR({pair}, {real}, {name}, {next(columns)}, {next(columns)}); "
                arguments.append({"z": "z", "w": "w", "n": "n[i]"}.get(name) or next(columns))
            call = f"{function}({', '.join(arguments)}"
            if self.name in PAIRS:
                second = PAIRS[self.name] or real
                call, parts = f"{real} a; {second} b; {call}, &a, &b);", ["a", f"({real})b"]
            elif self.gives_complex:
                call, parts = f"{pair} r = {call});", [f"RE({real}, r)", f"IM({real}, r)"]
            else:
                call, parts = "", [f"({real}){call})"]
            first = number * len(parts)
            stores = [f"OUT({(first + k) * COUNT} + i, {part});" for k, part in enumerate(parts)]
            lines.append(f"    {{ {setup}{call} {' '.join(stores)} }}\n")
        inputs = ", ".join(f"SB_GLOBAL const {real} *{name}" for name in ("x", "factor", "addend"))
        return (
            f"SB_KERNEL void {self.kernel}({inputs}, SB_GLOBAL const int *n, SB_GLOBAL {real} *y) {{\n"
            f"  (void)n, (void)factor, (void)addend;\n"
            f"  for (int i = SB_GLOBAL_ID; i < {COUNT}; i += SB_GLOBAL_SIZE) {{\n"
            f"{''.join(lines)}  }}\n}}\n"
        )

    def faults(self, program, on_device, arithmetic):
        found = np.full_like(self.expected, 7)
        values = self.values if arithmetic else self.products
        program(self.kernel, values, self.factors, self.addends, self.integers, found)
        with np.errstate(all="ignore"):
            expected = self.expected + self.addends if arithmetic else self.expected
            bits = f"u{found.itemsize}"
            same = (found.view(bits) == expected.view(bits)) | np.isnan(found) & np.isnan(expected)
            if on_device and self.dtype == np.float32:
                # `native` has no bound, but should be near on ordinary arguments.
                near = np.isclose(found[3], expected[3], rtol=2e-2, atol=1e-3, equal_nan=True)
                same[3] = True
                same[3][:, ORDINARY] = near[:, ORDINARY]
        for tier in np.flatnonzero(~same.all(axis=(1, 2))):
            part, at = np.argwhere(~same[tier])[0]
            yield (
                f"{self.name}{self.suffix} {TIERS[tier]}: {(~same[tier]).sum()} differ; at {at}, "
                f"{self.products[:, at]} and n = {self.integers[at]} give "
                f"{found[tier, part, at]!r}, not {expected[tier, part, at]!r}"
            )


def c_names(case, tier):
    ending = "" if tier == "precise" else f"_{tier}"
    return f"sb_{case.name}{case.suffix}{ending}", f"sb_complex{case.suffix}"


def cpp_names(case, tier):
    short = case.name[1:] if case.parameters[0] == "z" and case.name != "conj" else case.name
    space = "sb" if tier == "precise" else f"sb::{tier}"
    return f"{space}::{short}", f"std::complex<{REALS[case.dtype]}>"


ACCESS = {
    c_names: """
#define PAIR(Z, T, z, re, im) Z z = {re, im}
#define RE(T, z) z.re
#define IM(T, z) z.im
""",
    # Device code can neither construct a `std::complex` nor call its members.
    cpp_names: """
#include <complex>
#define PAIR(Z, T, z, re, im) Z z = sb::detail::pair_of<T>::type{re, im}
#define RE(T, z) sb::parts(z).re
#define IM(T, z) sb::parts(z).im
""",
}
ARITHMETIC = {
    True: "#define IN(k) x[k] * factor[k]\n#define OUT(k, value) y[k] = value + addend[i]\n",
    False: "#define IN(k) x[k]\n#define OUT(k, value) y[k] = value\n",
}


def kernels(cases, spell=c_names, arithmetic=True):
    return ACCESS[spell] + ARITHMETIC[arithmetic] + "".join(case.source(spell) for case in cases)


def faults(cases, program, on_device=False, arithmetic=True):
    return [fault for case in cases for fault in case.faults(program, on_device, arithmetic)]


class Library:
    """The functions that `samebits eval` lists."""

    def __init__(self, folder):
        listed = re.findall(r"^(\w+)\((.*?)\)", samebits("eval", "--list").stdout, re.MULTILINE)
        self.parameters = {name: parameters.split(", ") for name, parameters in listed}
        assert set(SAMPLE) < set(self.parameters)
        self.folder, self.made = folder, {}

    def cases(self, names=None, dtypes=tuple(REALS)):
        keys = list(itertools.product(names or self.parameters, dtypes))
        for name, dtype in set(keys) - set(self.made):
            self.made[name, dtype] = Case(name, self.parameters[name], dtype, self.folder)
        return [self.made[key] for key in keys]
