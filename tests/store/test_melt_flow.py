from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from beltline.schemas.melt_flow import USUAL_THRESHOLDS
from beltline.schemas.records import Grading, Piece, Result, Span
from beltline.store.database import connect, migrate
from beltline.store.results import store_results

START = datetime(2026, 3, 1, 11, 59, 50, tzinfo=UTC)
END = START + timedelta(hours=3)


def estimates(rates, rng, scatter=0.6):
    """A regression's: by default it explains two thirds of the variance, and shrinks the rest."""
    pull = 0.81 / (0.81 + scatter**2)
    return 15 * (rates / 15 * rng.lognormal(0, scatter, len(rates))) ** pull


def grading(model="rates", thresholds=USUAL_THRESHOLDS, scatter=0.6):
    rng = np.random.default_rng(1)
    rates = 15 * rng.lognormal(0, 0.9, 400)
    return Grading(model, thresholds, 400, tuple(rates), tuple(estimates(rates, rng, scatter)))


def result(values, masses=1.0, sequence=0, at=START, graded=None):
    pieces = [
        Piece(
            1, "PP", "PP", 1, 0, mass_g=mass, melt_flow=value, grade="any" if value else "unknown"
        )
        for value, mass in zip(values, np.broadcast_to(masses, len(values)).tolist(), strict=True)
    ]
    other = Piece(2, "PET", "PET", 1, 0, mass_g=1000)
    span = Span("belt", "run", sequence, False, at, at)
    return Result(span, "classes", [*pieces, other], grading=graded or grading())


def prepared(conninfo):
    with connect(conninfo) as connection:
        migrate(connection)
        yield connection


@pytest.fixture
def connection(database):
    yield from prepared(database)


@pytest.fixture
def any_connection(any_database):
    yield from prepared(any_database)


def ask(connection, function, *step):
    arguments = ["belt", START, END, *step]
    places = ", ".join(["%s"] * len(arguments))
    return connection.execute(f"SELECT * FROM melt_flow_{function}({places})", arguments).fetchall()


def column(rows, name):
    return np.array([row[name] for row in rows], float)


def shares(rates, masses):
    return np.histogram(rates, [0, *USUAL_THRESHOLDS, np.inf], weights=masses)[0] / masses.sum()


@pytest.mark.parametrize(("median", "spread"), [(15, 0.9), (7, 0.6), (35, 0.6), (18, 0.5)])
def test_the_pull_to_the_mean_is_undone_even_for_another_mix(connection, median, spread):
    rng = np.random.default_rng(2)
    rates, masses = median * rng.lognormal(0, spread, 4000), rng.uniform(1, 20, 4000)
    estimated = estimates(rates, rng)
    store_results(connection, [result(estimated.tolist(), masses)])

    grades = ask(connection, "grades")
    assert column(grades, "estimated_share") == pytest.approx(shares(estimated, masses))
    assert column(grades, "share") == pytest.approx(shares(rates, masses), abs=0.05)
    [blend] = ask(connection, "blend")
    assert blend["low"] < np.exp(np.average(np.log(rates), weights=masses)) < blend["high"]
    assert blend["high"] / blend["low"] < 1.35
    for cut in ask(connection, "cuts"):
        below = cut["side"] == "below"
        taken = (estimated < cut["threshold"]) == below
        assert cut["yield"] == pytest.approx(masses[taken].sum() / masses.sum())
        if cut["yield"] > 0.1:
            mixed = np.exp(np.average(np.log(rates[taken]), weights=masses[taken]))
            right = np.average((rates[taken] < cut["threshold"]) == below, weights=masses[taken])
            assert cut["rate"] == pytest.approx(mixed, rel=0.15)
            assert cut["on_grade_share"] == pytest.approx(right, abs=0.12)


def test_rates_mix_by_the_mass_weighted_mean_of_their_logarithms(connection):
    exact = grading(scatter=0.001)
    store_results(connection, [result([4.0, 64.0], [3, 1], graded=exact)])
    assert ask(connection, "blend")[0]["rate"] == pytest.approx(8, rel=0.02)


def test_mass_with_no_value_is_shown_and_not_shared_out(any_connection):
    store_results(any_connection, [result([None], 30)])
    [blend] = ask(any_connection, "blend")
    assert (blend["rate"], blend["no_value_share"]) == (None, 1)
    assert ask(any_connection, "grades") == ask(any_connection, "cuts") == []

    store_results(any_connection, [result([1e-3, 1e4], 45, sequence=1)])
    assert ask(any_connection, "blend")[0]["no_value_share"] == 0.25
    for function in "grades", "distribution":
        assert column(ask(any_connection, function), "mass_g").sum() == pytest.approx(90)


def test_a_replay_adds_nothing_and_steps_keep_their_own_mass(connection):
    times = [START + timedelta(minutes=minutes) for minutes in (0, 1, 70, 181)]
    results = [result([10.0], 2**n, n, at) for n, at in enumerate(times)]
    store_results(connection, results[:2])
    store_results(connection, results)
    assert column(ask(connection, "blend", 3600), "mass_g").tolist() == [1, 2, 4]
    assert column(ask(connection, "blend"), "mass_g").tolist() == [7]


def test_after_a_change_of_model_and_thresholds_all_mass_counts_in_the_new_grades(connection):
    newer, later = grading("newer", (20.0,), scatter=0.001), START + timedelta(hours=1)
    first = result([3.0], 1, graded=grading(scatter=0.001))
    store_results(connection, [first, result([50.0], 3, 1, later, newer)])
    grades = {row["grade"]: row["share"] for row in ask(connection, "grades")}
    assert grades == pytest.approx({"under 20": 0.25, "20 and over": 0.75}, abs=0.01)


def test_a_model_that_has_learnt_nothing_gives_a_very_wide_interval(connection):
    blind = Grading("blind", (12.0,), 20, tuple(np.geomspace(2, 100, 20)), (15.0, 14.0) * 10)
    store_results(connection, [result([15.0] * 50, graded=blind)])
    [blend] = ask(connection, "blend")
    assert blend["high"] / blend["low"] > 5
