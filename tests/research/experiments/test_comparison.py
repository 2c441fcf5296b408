import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.image import imread
from scipy.stats import ttest_rel

from allennlp_slu.research.experiments.comparison import compare, paired_difference
from allennlp_slu.research.experiments.grid import Grid
from allennlp_slu.research.experiments.plot import draw
from allennlp_slu.research.experiments.table import difference_text, markdown


def results(baseline="plain", **scores):
    """A score of None is a failed cell."""
    grid = Grid([1, 2, 3], {"toy": {name: {} for name in scores}}, baseline)
    outcomes = {
        ("toy", name, seed): {"error": "no | room"}
        if value is None
        else {"dev": {"intent_accuracy": 0.5, "loss": 2}, "test": {"intent_accuracy": value}}
        for name, values in scores.items()
        for seed, value in enumerate(values, start=1)
    }
    return compare(grid, outcomes, {})


def test_a_hand_worked_table():
    # The differences are 1, 2 and 3 points: their deviation is 1, and t(2) / √3 is 2.484.
    table = markdown(results(new=[0.81, 0.84, 0.87], plain=[0.80, 0.82, 0.84]))
    assert table.splitlines()[-2:] == [
        "| plain | 3 | 50.0 ± 0.0 |  | 82.0 ± 2.0 |  |",
        "| new | 3 | 50.0 ± 0.0 | +0.0 | 84.0 ± 3.0 | +2.0 (-0.5 to +4.5) |",
    ]
    clear = markdown(results(new=[0.70, 0.721, 0.74], plain=[0.80, 0.82, 0.84]))
    assert "**-10.0 (-10.1 to -9.8)**" in clear


@given(st.lists(st.tuples(st.integers(0, 500), st.integers(0, 500)), min_size=2, max_size=8))
def test_the_interval_is_scipys(pairs):
    first, second = zip(*pairs, strict=True)
    found = paired_difference(dict(enumerate(first)), dict(reversed([*enumerate(second)])))
    if len({a - b for a, b in pairs}) > 1:
        assert found["interval"] == pytest.approx([*ttest_rel(first, second).confidence_interval()])
    else:
        assert found["interval"] is None


def test_equal_differences_have_no_interval_and_are_not_bold():
    # As floats, these differences are not quite equal.
    compared = results(new=[0.3, 0.8, 0.9], plain=[0.2, 0.7, 0.8])
    summary = compared["data"]["toy"]["methods"]["new"]["test"]["intent_accuracy"]
    assert summary["difference"]["interval"] is None
    assert markdown(compared).endswith(" | +10.0 |\n")
    stored = {"difference": {"mean": 0.04, "interval": [0.04 - 1e-16, 0.04 + 1e-16], "pairs": 3}}
    assert difference_text(stored, 100) == "+4.0"


def test_only_seeds_that_both_have_are_paired_and_the_gaps_are_shown():
    compared = results(new=[0.9, None, 0.7], plain=[None, 0.1, 0.6], late=[])
    summary = compared["data"]["toy"]["methods"]["new"]["test"]["intent_accuracy"]
    assert summary["difference"] == {"mean": pytest.approx(0.1), "interval": None, "pairs": 1}
    table = markdown(compared)
    assert "| new | 2 of 3, 1 failed | 50.0 ± 0.0 | +0.0 | 80.0 ± 14.1 | +10.0 |" in table
    assert "| late | 0 of 3 |  |  |  |  |" in table
    assert r"- toy / new / seed 2: no \| room" in table


@pytest.mark.parametrize("baseline", ["plain", None])
def test_names_stay_text_in_the_table_and_the_plot(baseline):
    name = r"<b>$\frac$|*a*_b c_d"
    compared = results(baseline, plain=[0.5, 0.6, None], **{name: [0.7]})
    assert r"| \<b\>\$\\frac\$\|\*a\*\_b c_d | 1 of 3 |" in markdown(compared)
    assert imread(io.BytesIO(draw(compared))).std() > 0
