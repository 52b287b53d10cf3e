import json
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.errors import InputError
from beltline.optimiser.fixed_recipe import FixedRecipes, count_heats, read_fixed_recipes
from tests.yards import fixed_recipes


@given(st.tuples(*[st.integers(1, 16).map(lambda n: 50 * n)] * 3), st.sampled_from([0, 0.25, 0.7]))
def test_heats_and_conflicts_are_those_of_exhaustive_search(capacities_t, fraction):
    recipes = FixedRecipes(**fixed_recipes(capacities_t, fraction))
    outcomes = []
    for counts in product(range(1, 30), repeat=2):
        heats = list(zip(counts, recipes.steels.values(), strict=True))
        broken = set()
        for name, scrap in recipes.scrap.items():
            used_t = sum(n * steel.charge_t[name] for n, steel in heats)
            broken |= {f"eq2:{name}"} if used_t > scrap.capacity_t else set()
            broken |= {f"eq6:{name}"} if used_t < fraction * scrap.capacity_t - 1e-9 else set()
        outcomes.append((sum(n * steel.energy_kwh for n, steel in heats), broken))

    plan = count_heats(recipes)

    assert plan.energy_kwh == min((kwh for kwh, broken in outcomes if not broken), default=None)
    if plan.conflict:
        rules = set().union(*(broken for _, broken in outcomes))
        assert all(broken & set(plan.conflict) for _, broken in outcomes)
        for fewer in combinations(rules, len(plan.conflict) - 1):
            assert not all(broken & set(fewer) for _, broken in outcomes)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"E1": 40', '"E1": 45', "adds up to 105"),
        ('"E1": 40', '"E7": 40', "uses E7, which is not under scrap"),
        ('"Cu": 0.3}', '"Sn": 0.3}', "scrap.E1.element_pct lacks Cu"),
        ('"furnace_t": 100', '"furnace_t": -1', "steels.rebar.furnace_t"),
        ("{", "[", "Invalid JSON"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    path = tmp_path / "recipes.json"
    path.write_text(json.dumps(fixed_recipes()).replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        read_fixed_recipes(path)
