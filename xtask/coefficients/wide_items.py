"""Requests of the correctly rounded functions, which work in `f64` and in sums of `f64`."""

from dataclasses import dataclass

import gmpy2
from gmpy2 import mpfr
from items import Interval, Records, constant, numbers
from minimax import MOST_TERMS, Function, Problem, expansion, horner

DIGITS = 53
# The roundings that each power of the argument may bring: the argument's own, and a step's.
ROUNDINGS = 6


@dataclass(frozen=True)
class Estimate:
    """The shortest polynomial whose error, with that of its evaluation, is below `2^-bits`.

    Its error times `weight` is the error of the result. The first `wide` terms have two words.
    """

    name: str
    doc: str
    target: Function
    weight: Function
    domain: Interval
    bits: float
    wide: int = 0

    def rust(self) -> str:
        problem = Problem(self.target, self.weight, *self.domain)
        for count in range(len(problem.shortest(self.bits)), MOST_TERMS):
            terms = problem.to_floats(problem.remez(count), DIGITS, self.wide)
            reached = self.bound(problem, [gmpy2.fsum(term) for term in terms])
            if reached >= self.bits:
                break
        else:
            raise ValueError(f"rounding keeps {self.name} from {self.bits} bits")
        doc = (
            f"{self.doc}\n///\n/// {count} terms, within 2^-{int(10 * reached) / 10} as evaluated."
        )
        high = numbers([term[0] for term in terms], "")
        if not self.wide:
            return constant(doc, self.name, "&[f64]", high)
        low = numbers([term[1] for term in terms[: self.wide]], "")
        return constant(doc, self.name, "Terms", f"Terms({high}, {low})")

    def bound(self, problem: Problem, coefficients: list[mpfr]) -> float:
        """The bits that are left if each rounding of the one-word terms does its worst."""
        tail = [abs(c) * (1 + ROUNDINGS * k) for k, c in enumerate(coefficients[self.wide :])]
        points = zip(problem.nodes, problem.weights, problem.errors(coefficients), strict=True)
        errors = (
            abs(error) + weight * abs(t) ** self.wide * horner(tail, abs(t)) / 2**DIGITS
            for t, weight, error in points
        )
        return -float(gmpy2.log2(max(errors)))


@dataclass(frozen=True)
class Series:
    """A table of coefficients in several words each, which starts at the highest power."""

    name: str
    doc: str
    coefficients: list[mpfr]
    words: int

    def rust(self) -> str:
        records = [expansion(c, DIGITS, self.words) for c in reversed(self.coefficients)]
        return Records(self.name, self.doc, records).rust()


@dataclass(frozen=True)
class FittedSeries:
    """The same for the best polynomial of `terms` terms, in two words."""

    name: str
    doc: str
    target: Function
    weight: Function
    domain: Interval
    terms: int

    def rust(self) -> str:
        problem = Problem(self.target, self.weight, *self.domain)
        best = problem.remez(self.terms)
        doc = f"{self.doc} The error is 2^-{int(problem.bits(best))}."
        return Series(self.name, doc, best, 2).rust()


@dataclass(frozen=True)
class Words:
    """A list of `f64`."""

    name: str
    doc: str
    values: list[mpfr]

    def rust(self) -> str:
        kind = f"[f64; {len(self.values)}]"
        return constant(self.doc, self.name, kind, numbers(self.values, "").removeprefix("&"))


def words(name: str, doc: str, value: mpfr, count: int) -> Words:
    """A constant as a sum of `f64`."""
    return Words(name, doc, expansion(value, DIGITS, count))


def digits_of_inverse_pi(width: int, count: int) -> list[mpfr]:
    """The first digits of `1 / pi` to the base `2^width`."""
    with gmpy2.context(precision=width * count + 64):
        whole = int(gmpy2.floor(2 ** (width * count) / gmpy2.const_pi()))
    return [mpfr((whole >> width * k) % 2**width) for k in reversed(range(count))]
