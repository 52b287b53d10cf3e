import numpy as np
import pandas as pd
import pytest

from beltline.optimiser.plan import plan_week
from beltline.optimiser.yard.learning import update
from beltline.optimiser.yard.ledger import read_week
from tests.yards import edit, small_yard


def lognormal(rng, mean, sd, size=None):
    variance = np.log1p((sd / mean) ** 2)
    return rng.lognormal(np.log(mean) - variance / 2, np.sqrt(variance), size)


def test_analyses_bring_a_wrongly_declared_pile_to_its_true_copper(tmp_path):
    """The planner's own recipes are melted, and analysed to 2%."""
    yard = small_yard(tmp_path, heats=24, every=pd.Timedelta(hours=3), plenty=3)
    true = {pile.name: pile for pile in read_week(yard).piles}
    edit(yard, "piles", "P01", Cu_pct=0.15, Cu_sd=0.045)
    rng, charged, analyses, bad = np.random.default_rng(1), [], [], []
    for round_ in range(5):
        plan = plan_week(read_week(yard))
        bad.append(0)
        for charge in plan.charges():
            name, masses = f"old {round_} {charge.heat.name}", charge.mass_t.items()
            copper = [(true[pile].elements["Cu"], t) for pile, t in masses]
            liquid_t = sum(true[pile].metal_yield * t for pile, t in masses)
            pct = sum(t * lognormal(rng, cu.pct, cu.sd) for cu, t in copper) / liquid_t
            bad[-1] += pct > plan.week.grades[charge.heat.grade]["Cu"]
            analyses.append({"heat": name, "Cu_pct": pct * rng.normal(1, 0.02)})
            charged += [{"heat": name, "pile": pile, "mass_t": t} for pile, t in masses]
        pd.DataFrame(charged).to_csv(yard / "charged.csv", index=False)
        pd.DataFrame(analyses).to_csv(yard / "analyses.csv", index=False)

    week = read_week(yard)
    learnt, truth = week.piles[0].elements["Cu"], true["P01"].elements["Cu"]
    assert truth.pct > 0.25
    assert learnt.pct == pytest.approx(truth.pct, rel=0.15)
    assert learnt.sd == pytest.approx(truth.sd, rel=0.35)
    assert bad[0] >= 2
    assert sum(bad[1:]) <= 2
    assert any("P01 from 0.15 to" in note for note in week.notes)


@pytest.fixture
def history():
    rng, mean = np.random.default_rng(0), np.array([0.3, 0.1, 0.2, 0.25])
    shares = np.c_[rng.dirichlet(np.ones(3), 1000), np.zeros(1000)]
    return shares, (shares * lognormal(rng, mean, 0.3 * mean, shares.shape)).sum(axis=1), mean


def test_piles_that_were_declared_rightly_or_never_used_stay(history):
    shares, analysed, mean = history
    learnt, sd, _ = update(shares, analysed, mean, 0.3 * mean)
    assert learnt == pytest.approx(mean, abs=0.01)
    assert sd == pytest.approx(0.3 * mean, rel=0.25)
    assert (learnt[3], sd[3]) == pytest.approx((0.25, 0.075))


def test_varied_recipes_pin_a_wrong_mean_and_spread_down(history):
    shares, analysed, mean = history
    declared = mean * [0.4, 1, 1, 1]
    learnt, sd, _ = update(shares, analysed, declared, 0.3 * declared)
    assert (learnt[0], sd[0]) == (pytest.approx(0.3, rel=0.04), pytest.approx(0.09, rel=0.1))


def test_a_slipped_decimal_point_moves_nothing(history):
    shares, analysed, mean = history
    slipped = np.r_[100 * analysed[0], analysed[1:]]
    learnt, sd, believed = update(shares, slipped, mean, 0.3 * mean)
    without = update(shares[1:], analysed[1:], mean, 0.3 * mean)
    assert believed == 999
    assert np.r_[learnt, sd] == pytest.approx(np.r_[without[0], without[1]], rel=0.01)
