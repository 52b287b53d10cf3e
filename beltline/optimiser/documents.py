"""Plans as the database keeps them: with all that is needed to make them again."""

from typing import Literal

from pydantic import Field, TypeAdapter, ValidationError

from beltline.errors import InputError
from beltline.optimiser.fixed_recipe import FixedRecipes
from beltline.optimiser.plan import Plan
from beltline.optimiser.week import Quality
from beltline.schemas.settings import Settings

PLANS = TypeAdapter(Plan)


class FixedDocument(Settings):
    version: Literal[1] = 1
    recipes: FixedRecipes  # with what was measured
    quality: dict[str, Quality] = Field(default={})
    notes: list[str] = Field(default=[])


def document_of(plan: Plan) -> str:
    return PLANS.dump_json(plan).decode()


def plan_from(document: str) -> Plan:
    try:
        return PLANS.validate_json(document)
    except ValidationError as error:
        raise InputError(f"This Beltline cannot read the stored plan: {error}") from None
