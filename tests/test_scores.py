import pytest

from autohop.evaluation.scores import exact_match, f1


@pytest.mark.parametrize(
    ("answer", "golds", "em", "expected"),
    [
        ("The U.S.A.", ["usa"], 1, 1),
        ("Paris, France", ["Lyon", "Paris"], 0, 2 / 3),
        ("yes it is", ["yes"], 0, 0),
        ("no", ["no way"], 0, 0),
        ("", ["Paris"], 0, 0),
    ],
)
def test_scores(answer, golds, em, expected):
    assert exact_match(answer, golds) == em
    assert f1(answer, golds) == pytest.approx(expected)
