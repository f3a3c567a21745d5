"""The measures, on cases worked out on paper."""

import pytest

from chunkmill.evaluation.corpus import Passage
from chunkmill.evaluation.gold import Place
from chunkmill.evaluation.intervals import Difference, Estimate
from chunkmill.evaluation.retrievers import BM25
from chunkmill.evaluation.scoring import score


def passage(start, end, tokens, document="a"):
    return Passage(document, start, end, "", tokens)


def test_the_passage_that_uses_up_the_budget_counts_in_proportion():
    ranked = [passage(0, 100, 30, "other"), passage(0, 100, 40), passage(100, 200, 40)]
    found = score([[Place("a", 40, 140)]], ranked, k=2, budget=60)  # Three quarters of the second: 0 to 75.
    assert found == pytest.approx((35, 60, 100 * 60 / 200, 100 * 60 / 240))


def test_repeated_text_is_found_once_and_paid_for_twice():
    gold = [[Place("a", 0, 30)], [Place("a", 20, 50)]]
    assert score(gold, [passage(0, 60, 10), passage(20, 60, 10)], k=2, budget=99) == (100, 100, 50, 50)


def test_any_place_of_a_quote_will_do():
    assert score([[Place("a", 0, 10), Place("b", 0, 10)]], [passage(0, 10, 5, "b")], k=1, budget=5).recall == 100


def test_the_interval_is_that_of_a_proportion():
    estimate = Estimate.of([100, 0] * 50)  # 50 ± 1.96 * 5
    assert (estimate.mean, estimate.low, estimate.high) == pytest.approx((50, 40.2, 59.8), abs=1)


@pytest.mark.parametrize(("gains", "losses", "is_noise"), [(12, 0, False), (0, 12, False), (12, 9, True), (5, 0, True)])
def test_a_difference_is_noise_unless_enough_questions_agree(gains, losses, is_noise):
    values = [100] * gains + [0] * losses + [50] * 20
    assert Difference.of(values, [50] * len(values)).is_noise == is_noise


def test_bm25_reads_unspaced_scripts_and_survives_texts_with_no_words():
    chinese, unknown, wordless = BM25().scores(["---", "水车每分钟转八圈", "磨石需要修整"], ["磨石", "sluice", "?"])
    assert chinese.argmax() == 2
    assert not unknown.any() and not wordless.any()
