"""Work out a formula that a model wrote over the figures that it was shown."""

import ast
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

_DECIMAL_COMMA = re.compile(r"\d{1,3}(?:\.\d{3})+,\d+|\d+,\d\d?(?!,?\d)")
_NUMBER = re.compile(rf"{_DECIMAL_COMMA.pattern}|\d+(?:,\d{{3}})*(?:\.\d+)?|\.\d+")
_FIGURE = re.compile(r"\d(?:[\d.,]*\d)?")
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_COUNTED = 12
_CONSTANTS = {*range(1, _COUNTED + 1), 100}
"""What a formula may have that no passage does: how many figures are averaged, and per cent."""
RESULT = "?"


@dataclass(frozen=True)
class Calculation:
    """A formula, and its `unit` with a question mark for the result, as in "$? million"."""

    formula: str
    unit: str = RESULT

    @staticmethod
    def parse(written: str) -> "Calculation":
        formula, _, unit = (part.strip() for part in written.partition("="))
        return Calculation(formula, unit if unit.count(RESULT) == 1 else RESULT)

    def __str__(self) -> str:
        return f"{self.formula} = {self.unit}"

    @property
    def operands(self) -> list[str]:
        return _NUMBER.findall(self.formula)

    @property
    def terms(self) -> list[str]:
        """The figures that a sum, a difference or a mean is of. Its result has their scale."""
        added = re.fullmatch(r"([^*/]+)(?:/ ?\d\d?)?", self.formula)
        return _NUMBER.findall(added[1]) if added else []

    @property
    def value(self) -> float | None:
        """The formula's value, or None if it isn't arithmetic or divides by zero."""
        formula = self.formula
        if _DECIMAL_COMMA.search(formula):  # Beside 300,25 the point of 1.200 parts thousands.
            formula = re.sub(r"(?<=\d)\.(?=\d{3}(?!\d))", "", formula)
        plain = _NUMBER.sub(lambda number: repr(_size(number[0])), formula)
        try:
            value = _value(ast.parse(plain.translate(str.maketrans("[]", "()")), mode="eval").body)
        except (ArithmeticError, MemoryError, RecursionError, SyntaxError, ValueError):
            return None
        return value if math.isfinite(value) else None

    def mended(self, shown: str) -> "Calculation":
        """The same, with a percentage put right: a quotient times 100, a difference in points."""
        is_difference = _NUMBER.sub("", self.formula).strip() == "-" and "100" not in self.operands
        if is_difference and self.unit in ("?%", "? percent"):
            return Calculation(self.formula, "? percentage points")
        is_quotient = "/" in self.formula and "100" not in self.operands and not self.terms[1:]
        is_plain = not any(f"{each}%" in shown for each in self.operands)
        is_share = "%" in self.unit and is_quotient and is_plain
        return Calculation(f"({self.formula}) * 100", self.unit) if is_share else self

    def lacking(self, shown: str) -> list[str]:
        """The operands that are neither constants nor figures of `shown`."""
        known = _CONSTANTS | {
            _size(each) for each in _FIGURE.findall(shown) if _NUMBER.fullmatch(each)
        }
        return [each for each in self.operands if _size(each) not in known]

    def result(self, shown: str) -> str | None:
        """The value in its unit. None if it has none, or uses a figure that `shown` lacks."""
        if (value := self.value) is None or self.lacking(shown):
            return None
        figure = rounded(abs(value))
        is_money = self.unit.endswith(RESULT) and self.unit != RESULT
        if "e" not in figure and "." in figure:
            figure = figure.removesuffix(".00") if is_money else figure.rstrip("0").rstrip(".")
        return "-" * (value < 0) + self.unit.replace(RESULT, figure)

    def worked(self, result: str) -> str:
        return f"{self.formula.translate(str.maketrans('[]', '()'))} = {result}"


def rounded(value: float) -> str:
    """The value to two places, or to three digits if it is small."""
    return f"{value:.3g}" if 0 < abs(value) < 0.1 else f"{value:,.2f}"


def has_operand(operand: str, text: str) -> bool:
    return _size(operand) in map(_size, _NUMBER.findall(text))


def has_new_figure(said: str, text: str) -> bool:
    """Whether it has a figure that the text lacks, and is too large to be a count of things."""
    return any(_size(x) > _COUNTED and not has_operand(x, text) for x in _NUMBER.findall(said))


def _size(number: str) -> float:
    if _DECIMAL_COMMA.fullmatch(number):
        return float(number.replace(".", "").replace(",", "."))
    return float(number.replace(",", ""))


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(float(number)):
            return number
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left), _value(right))
    raise ValueError("not arithmetic")
