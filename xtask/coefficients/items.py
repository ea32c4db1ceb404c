"""What a family of functions can ask for, and the Rust that each request becomes."""

from dataclasses import dataclass
from typing import Protocol

import gmpy2
from gmpy2 import mpfr
from minimax import Function, Problem, expansion, rounded

# Targets are differences that cancel near zero, and the normal equations are ill-conditioned.
gmpy2.get_context().precision = 400

DIGITS = {"single": 24, "double": 53}

Interval = tuple[float, float]


class Item(Protocol):
    def rust(self) -> str: ...


def numbers(values: list[mpfr], indent: str) -> str:
    texts = [f"{float(value)!r}," for value in values]
    lines = [f"{indent}    {' '.join(texts[k : k + 3])}\n" for k in range(0, len(texts), 3)]
    return f"&[\n{''.join(lines)}{indent}]" if lines else "&[]"


def constant(doc: str, name: str, kind: str, value: str) -> str:
    return f"/// {doc}\n#[rustfmt::skip]\npub const {name}: {kind} = {value};\n"


@dataclass(frozen=True)
class Goal:
    """The bits of accuracy that a tier needs in each precision, or 0 if it takes another way.

    With `share`, leading terms get a second word until the rest are that share of the result.
    """

    single: float
    double: float
    share: float | None = None


@dataclass(frozen=True)
class Fit:
    """A polynomial near `target`. Its error times `weight` is the error of the result."""

    name: str
    doc: str
    target: Function
    weight: Function
    domain: Interval
    # One polynomial for all tiers, or one for each tier that is named.
    goals: Goal | dict[str, Goal]
    single_domain: Interval | None = None

    def rust(self) -> str:
        domains = {"single": self.single_domain or self.domain, "double": self.domain}
        problems = {key: Problem(self.target, self.weight, *domains[key]) for key in DIGITS}
        if isinstance(self.goals, Goal):
            return constant(self.doc, self.name, "Polynomial", polynomial(problems, self.goals, ""))
        fields = ""
        for tier in ("precise", "fast", "rough"):
            goal = self.goals.get(tier)
            value = polynomial(problems, goal, "    ") if goal else "Polynomial::UNUSED"
            fields += f"    {tier}: {value},\n"
        return constant(self.doc, self.name, "Tiered", f"Tiered {{\n{fields}}}")


def polynomial(problems: dict[str, Problem], goal: Goal, indent: str) -> str:
    text, inner = "Polynomial {\n", indent + "    "
    for (field, digits), bits in zip(DIGITS.items(), (goal.single, goal.double), strict=True):
        if not bits:
            text += f"{inner}{field}: Terms(&[], &[]),\n"
            continue
        problem = problems[field]
        best = problem.shortest(bits)
        wide = problem.wide_terms(best, goal.share) if goal.share else 0
        terms = problem.to_floats(best, digits, wide)
        reached = problem.bits([gmpy2.fsum(term) for term in terms])
        high = numbers([term[0] for term in terms], inner)
        low = numbers([term[1] for term in terms[:wide]], inner)
        text += f"{inner}// {len(terms)} terms, with an error of 2^-{reached:.1f}.\n"
        text += f"{inner}{field}: Terms({high}, {low}),\n"
    return text + indent + "}"


@dataclass(frozen=True)
class Parts:
    """A constant as a sum of floats."""

    name: str
    doc: str
    value: mpfr
    count: int = 2

    def rust(self) -> str:
        fields = "".join(
            f"    {field}: {numbers(expansion(self.value, digits, self.count), '    ')},\n"
            for field, digits in DIGITS.items()
        )
        return constant(self.doc, self.name, "Parts", f"Parts {{\n{fields}}}")


@dataclass(frozen=True)
class Number:
    """An `f64` constant that is still correctly rounded when it becomes an `f32`."""

    name: str
    doc: str
    value: mpfr

    def rust(self) -> str:
        double = rounded(self.value, DIGITS["double"])
        if rounded(double, DIGITS["single"]) != rounded(self.value, DIGITS["single"]):
            raise ValueError(f"{self.name} would be rounded twice")
        return f"/// {self.doc}\npub const {self.name}: f64 = {float(double)!r};\n"


@dataclass(frozen=True)
class Records:
    """A table of `f64` records."""

    name: str
    doc: str
    records: list[list[mpfr]]

    def rust(self) -> str:
        lines = "".join(f"    {[float(value) for value in record]},\n" for record in self.records)
        kind = f"[[f64; {len(self.records[0])}]; {len(self.records)}]"
        return f"/// {self.doc}\n#[rustfmt::skip]\npub static {self.name}: {kind} = [\n{lines}];\n"


@dataclass(frozen=True)
class Bits:
    """The first 32-bit words of a number below one."""

    name: str
    doc: str
    digits: int
    words: int

    def rust(self) -> str:
        texts = [f"{self.digits >> 32 * k & 0xFFFFFFFF:#010x}," for k in range(self.words)][::-1]
        lines = "".join(f"    {' '.join(texts[k : k + 6])}\n" for k in range(0, self.words, 6))
        return constant(self.doc, self.name, f"[u32; {self.words}]", f"[\n{lines}]")
