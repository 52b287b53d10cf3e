import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from beltline.quality.confusions import correction, fit_to_sort
from beltline.quality.seen import share_of
from tests.lots import ANSWERS, FINDS_A_QUARTER, KG_M2, PERFECT, draw, true_shares

COUNTS = st.integers(1, 6).flatmap(lambda n: arrays(int, (n, n + 1), elements=st.integers(0, 60)))


@given(COUNTS)
def test_any_confusions_can_be_undone_without_making_or_losing_material(counts):
    found = correction(counts.astype(float))
    assert found.weights.sum(0) == pytest.approx(1)
    assert found.weights @ found.rates.T == pytest.approx(np.eye(len(counts) + 1), abs=1e-9)


def test_a_perfect_or_untested_model_is_left_alone():
    assert correction(PERFECT * 3).weights == pytest.approx(np.eye(4))
    assert correction(PERFECT * 0).weights == pytest.approx(np.eye(4))


def test_only_classes_that_get_the_same_answers_are_pooled():
    pp, pet, pvc, unknown = correction(
        np.array([[22, 18, 0, 0], [19, 21, 0, 0], [0, 0, 40, 0.0]])
    ).pools
    assert pp == pet
    assert len({pp, pvc, unknown}) == 3
    assert len(set(correction(FINDS_A_QUARTER * 100).pools)) == 4


def test_confusions_fitted_to_a_sorted_lot_give_that_lot_back():
    content = np.array([90, 2, 8, 0.0])
    answers = content[:3] @ FINDS_A_QUARTER
    fitted = correction(fit_to_sort(PERFECT * 200, content, answers))
    assert fitted.weights @ answers == pytest.approx(content, abs=0.05)


def tallies(model, answers, area_mm2):
    """As PostgreSQL writes a `tally[]`."""
    count, area, squares = (np.bincount(answers, area_mm2**power, 4) for power in range(3))
    sums = zip(ANSWERS, count, area, area * KG_M2 / 1000, 0 * area, squares, strict=True)
    rows = [f'"(epoch,{model},{",".join(map(str, row))})"' for row in sums if row[1]]
    return "{" + ",".join(rows) + "}"


@pytest.mark.parametrize(("validated", "objects", "most"), [(1000, 5000, 0.95), (100, 2000, 1)])
def test_a_model_that_finds_a_quarter_is_corrected_and_its_intervals_cover(
    make_belt, validated, objects, most
):
    """Each trial has its own validation and lot. A small validation errs on the wide side."""
    belt, rng = make_belt(), np.random.default_rng(1)
    trials = {"PP": [], "PVC": []}
    for number in range(200):
        belt.train(rng.multinomial(validated, FINDS_A_QUARTER), digest=f"m{number}")
        pvc = rng.uniform(0.05, 0.15)
        true, answers, area_mm2 = draw([0.97 - pvc, 0.03, pvc], objects, FINDS_A_QUARTER, rng)
        truth = true_shares(true, area_mm2, thickness=rng.lognormal(0, 0.1, 3))
        seen = tallies(f"m{number}", answers, area_mm2)
        for name, rows in trials.items():
            found = share_of(belt.connection, "belt", seen, [name])
            rows.append([truth[ANSWERS.index(name)], found.share, found.low, found.high, found.raw])
    for name, rows in trials.items():
        truth, share, low, high, raw = np.transpose(rows)
        error, raw_error = np.abs([share - truth, raw - truth]).mean(1)
        covered = np.mean((low <= truth) & (truth <= high))
        print(f"{name}: error {error:.2%}, raw {raw_error:.2%}, covered {covered:.1%}")
        assert error < raw_error / 2
        assert 0.85 <= covered <= most
