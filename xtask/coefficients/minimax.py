"""Weighted minimax polynomials, with coefficients that a float can hold."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

import gmpy2
from gmpy2 import mpfr

Function = Callable[[mpfr], mpfr]

NODES = 800
MOST_TERMS = 40


def rounded(value: mpfr, digits: int) -> mpfr:
    return mpfr(mpfr(value, digits))


def expansion(value: mpfr, digits: int, count: int) -> list[mpfr]:
    """Floats that add up to `value`, largest first."""
    parts: list[mpfr] = []
    for _ in range(count):
        parts.append(rounded(value - sum(parts), digits))
    return parts


def horner(coefficients: Sequence[mpfr], t: mpfr) -> mpfr:
    total = mpfr(0)
    for coefficient in reversed(coefficients):
        total = total * t + coefficient
    return total


def solve(rows: list[list[mpfr]]) -> list[list[mpfr]]:
    """Gauss-Jordan elimination. Gives what becomes of the columns right of the square."""
    size = len(rows)
    for k in range(size):
        rows[k:] = sorted(rows[k:], key=lambda row: -abs(row[k]))
        pivot = [value / rows[k][k] for value in rows[k]]
        rows = [[a - row[k] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return [row[size:] for row in rows]


class Problem:
    """To make `weight(t) (P(t) - target(t))` small on Chebyshev's nodes, which avoid the ends."""

    def __init__(self, target: Function, weight: Function, low: float, high: float) -> None:
        angles = (gmpy2.const_pi() * (k + 0.5) / NODES for k in range(NODES))
        self.nodes = [low + (high - low) * (1 - gmpy2.cos(angle)) / 2 for angle in angles]
        self.values = [target(t) for t in self.nodes]
        self.weights = [abs(weight(t)) for t in self.nodes]

    def errors(self, coefficients: Sequence[mpfr]) -> list[mpfr]:
        points = zip(self.nodes, self.values, self.weights, strict=True)
        return [weight * (horner(coefficients, t) - value) for t, value, weight in points]

    def bits(self, coefficients: Sequence[mpfr]) -> float:
        return -float(gmpy2.log2(max(abs(error) for error in self.errors(coefficients))))

    def shortest(self, bits: float) -> list[mpfr]:
        """The best polynomial with the fewest terms that reach `bits`."""
        best = cache(self.remez)

        def reaches(terms: int) -> bool:
            return self.bits(best(terms)) >= bits

        # Long polynomials are slow to fit, so most lengths are passed over.
        failed, terms = 0, 2
        while not reaches(terms):
            if terms == MOST_TERMS:
                raise ValueError(f"{MOST_TERMS} terms do not reach {bits} bits")
            failed, terms = terms, min(terms + 1 + terms // 3, MOST_TERMS)
        return best(bisect_left(range(terms), True, failed + 1, key=reaches))

    def remez(self, terms: int) -> list[mpfr]:
        reference = [int((k + 0.4) * NODES / (terms + 1)) for k in range(terms + 1)]
        for _ in range(40):
            rows = [
                [self.nodes[node] ** power for power in range(terms)]
                + [(-1) ** k / self.weights[node], self.values[node]]
                for k, node in enumerate(reference)
            ]
            *coefficients, level = (row[0] for row in solve(rows))
            errors = self.errors(coefficients)
            if max(abs(error) for error in errors) <= 1.001 * abs(level):
                break
            reference = alternating_peaks(errors, terms + 1)
        return coefficients

    def wide_terms(self, coefficients: Sequence[mpfr], share: float) -> int:
        """How many terms to set aside until the rest make up at most `share` of the result."""
        for count in range(len(coefficients)):
            rest = [mpfr(0)] * count + [abs(value) for value in coefficients[count:]]
            points = zip(self.nodes, self.weights, strict=True)
            if all(weight * horner(rest, abs(t)) <= share for t, weight in points):
                return count
        raise ValueError(f"the last term makes up more than {share} of the result")

    def to_floats(self, coefficients: Sequence[mpfr], digits: int, wide: int) -> list[list[mpfr]]:
        """Rounds each term to one float, or the first `wide` to two.

        After each rounding, the later terms make up for it as well as least squares can.
        """
        size, exact = len(coefficients), list(coefficients)
        points = list(zip(self.nodes, self.weights, strict=True))
        moments = [gmpy2.fsum([w * w * t**k for t, w in points]) for k in range(2 * size)]
        terms = []
        for k in range(size):
            terms.append(expansion(exact[k], digits, 2 if k < wide else 1))
            lost, later = exact[k] - sum(terms[k]), range(k + 1, size)
            rows = [[moments[i + j] for j in later] + [lost * moments[i + k]] for i in later]
            for j, (change,) in zip(later, solve(rows), strict=True):
                exact[j] += change
        return terms


def alternating_peaks(errors: Sequence[mpfr], count: int) -> list[int]:
    """`count` nodes at which the error peaks with alternating signs, the highest among them."""

    def height(node: int) -> mpfr:
        return abs(errors[node])

    runs = groupby(range(len(errors)), key=lambda node: errors[node] > 0)
    peaks = [max(run, key=height) for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if height(peaks[0]) < height(peaks[-1]) else -1)
    return peaks
