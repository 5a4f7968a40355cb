"""Formulas that a model writes over the figures that it was shown."""

import pytest

from autohop.reasoning.calculation import Calculation

SHOWN = "Sales were $1,500.50 in 2019, $1,200 in 2018 and 0 in 2017."


@pytest.mark.parametrize(
    ("written", "result"),
    [
        ("1,500.50 - 1,200 = $? million", "$300.5 million"),
        ("1,200 - 1,500.50 = $?", "-$300.50"),
        ("[1,500.50 - 1,200] / 1,200 * 100 = ?%", "25.04%"),
        ("[1,200 + 0] / 2", "600"),
        ("1,200 * 100 = nonsense", "120,000"),
        ("1 / 1,200", "0.000833"),
        ("1,400 - 1,200", None),
        ("1,200 / 0", None),
        ("1,200 << 2", None),
        ("len('ab')", None),
        ("1,200 -", None),
        ("", None),
    ],
)
def test_only_arithmetic_on_the_shown_figures_has_a_result(written, result):
    assert Calculation.parse(written).result(SHOWN) == result


@pytest.mark.parametrize("formula", ["1.200,50 - 300,25", "1200.50 - 300.25", "1.200 - 299,75"])
def test_figures_may_have_a_decimal_comma(formula):
    shown = "It was 1.200,50 € and is 300,25 €, not 1.200 € or 299,75 €."
    assert Calculation(formula).result(shown) == "900.25"


def test_the_working_is_shown_with_round_brackets():
    assert Calculation.parse("[4 + 2] / 2 = ? kg").worked("3 kg") == "(4 + 2) / 2 = 3 kg"


@pytest.mark.parametrize(
    ("written", "result"),
    [
        ("3.2 - 2.5 = ?%", "0.7 percentage points"),
        ("3.2 - 2.5 = ? percent", "0.7 percentage points"),
        ("3.2 + 2.5 = ?%", "5.7%"),
        ("100 - 2.5 = ?%", "97.5%"),
    ],
)
def test_a_difference_of_percentages_is_in_points(written, result):
    shown = "Core inflation was 3.2%, and headline 2.5%."
    assert Calculation.parse(written).mended(shown).result(shown) == result
