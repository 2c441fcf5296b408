import random

import pytest

from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.syntax.masks import MaskRule


def random_forest(rng):
    order = list(range(1, rng.randint(1, 14) + 1))
    rng.shuffle(order)
    heads = [0] * len(order)
    for count, word in enumerate(order):
        heads[word - 1] = rng.choice([0, *order[:count]])
    return heads


def walk_up(heads, word):
    seen = {word}
    while heads[word]:
        word = heads[word] - 1
        seen.add(word)
    return seen


def rows(mask):
    return [set(row.nonzero()[0].tolist()) for row in mask]


def test_masks_match_a_brute_force_walk_on_random_trees():
    rng = random.Random(0)
    for _ in range(300):
        heads, limit = random_forest(rng), rng.randint(0, 3)
        size = len(heads)
        expected = [walk_up(heads, word) for word in range(size)]
        assert rows(MaskRule("ancestors").build(size, heads)) == expected

        for word in range(size):
            outwards = [word + side * step for step in range(1, size) for side in (-1, 1)]
            children = [each for each in outwards if 0 <= each < size and heads[each] == word + 1]
            expected[word] |= set(children[:limit])
        assert rows(MaskRule("ancestors_and_children", limit).build(size, heads)) == expected


def test_rows_are_queries():
    # play ← jazz ← some
    assert rows(MaskRule().build(3, [0, 3, 1])) == [{0}, {0, 1, 2}, {0, 2}]


def test_full_needs_no_heads():
    assert MaskRule("full").build(3, None).tolist() == [[True] * 3] * 3


@pytest.mark.parametrize(
    ("heads", "message"),
    [([2, 1], "cycle"), ([0, 2], "cycle"), ([0, 3], "head 3"), ([-1, 1], "head -1")],
)
def test_heads_that_are_no_forest_are_refused(heads, message):
    with pytest.raises(Refusal, match=message):
        MaskRule().build(2, heads)


def test_an_unknown_mask_lists_the_choices():
    with pytest.raises(SluError, match="ancestors, ancestors_and_children, full"):
        MaskRule("ancestor")
