import tomllib

import pytest

from lab.benches.architectures import BENCH, doubt, score, studies
from lab.benches.architectures.studies import PAIRS, Pair, Prediction, Study
from scripts import studies as fitting

FITTED = tomllib.loads(doubt.FITTED.read_text("utf-8"))
STALE = "The model has changed: run `python -m scripts.studies`."


def test_the_defaults_are_the_fitted_constants():
    assert {name: BENCH.defaults[name] for name in fitting.GRIDS} == FITTED["constants"]


@pytest.mark.slow
@pytest.mark.parametrize("family", studies.FAMILIES)
def test_the_stored_forecasts_are_the_models(family):
    """Every forecast, and the ranges of the family's first pair."""
    stored, pairs = FITTED["without"][family], [pair for pair in PAIRS if pair.study.family == family]
    constants = tuple(stored["constants"].items())
    for pair in pairs:
        for figure, (value, *_) in stored["forecasts"][pair.key].items():
            assert fitting.predict(pair, figure, constants).value == pytest.approx(value, abs=0.002), STALE
    again = fitting.held_out(pairs[0], constants, stored["reach"][pairs[0].error_kind].__getitem__)
    for figure, numbers in stored["forecasts"][pairs[0].key].items():
        assert again[figure] == pytest.approx(numbers, rel=0.02, abs=0.005), STALE


def test_a_family_counts_once_however_many_pairs_it_has():
    def made(family, real, value):
        study = Study(family, "", 10, {}, {"total_tokens": 100})
        return Prediction(Pair(study, 1, "team", {}, {"total_tokens": 100 * real}), "tokens", value)

    many, others = [made("a", 1, 4)] * 9, [made("b", 2, 1), made("c", 1, 1.5)]
    assert studies.error(many + others) == pytest.approx(1)  # of 3, 1 and 0.5
    assert studies.error([each.guessed for each in others[:1]]) == pytest.approx(2 / 1.7 - 1)


def test_the_ranges_hold_most_real_results_and_not_all():
    assert 0.8 <= score.score().figures["inside"] <= 0.97
