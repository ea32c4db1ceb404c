"""A constant whose first part can be multiplied by a fraction without rounding."""

from dataclasses import dataclass

from gmpy2 import mpfr
from items import DIGITS, constant, numbers
from minimax import rounded


@dataclass(frozen=True)
class ShortParts:
    """A constant as a sum of two floats, of which the first ends in `spare` zero bits."""

    name: str
    doc: str
    value: mpfr
    spare: int

    def rust(self) -> str:
        fields = ""
        for field, digits in DIGITS.items():
            first = rounded(self.value, digits - self.spare)
            parts = [first, rounded(self.value - first, digits)]
            fields += f"    {field}: {numbers(parts, '    ')},\n"
        return constant(self.doc, self.name, "Parts", f"Parts {{\n{fields}}}")
