"""The rules by which a share or an item meets a specification."""

from dataclasses import dataclass
from enum import StrEnum

from beltline.quality.seen import Share
from beltline.schemas.quality import Forbidden


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TOO_CLOSE = "too close to call"
    NOT_MEASURED = "not measured"
    NO_SPECIFICATION = "no specification"
    WAITING = "waiting"


@dataclass(frozen=True)
class Check:
    name: str
    requirement: str
    verdict: Verdict
    reason: str


def check_purity(found: Share, least_pct: float, measured: float) -> Check:
    low, high = _bounds(found, measured)
    verdict = _decide(meets=low >= least_pct / 100, breaks=high < least_pct / 100)
    reason = f"Purity is {_in_words(found)}, against at least {least_pct:g}%."
    if verdict == Verdict.TOO_CLOSE and measured < 1:
        reason += (
            f" With the {_percent(1 - measured)} not measured it could be {low:.1%} to {high:.1%}."
        )
    return Check("purity", f"at least {least_pct:g}%", verdict, reason)


def check_limit(
    name: str, found: Share, most_pct: float, measured: float, unknown: float, unseen: list[str]
) -> Check:
    """What the model could not name may belong to the group."""
    low, high = _bounds(found, measured)
    high = min(high + unknown * measured, 1)
    verdict = _decide(meets=high <= most_pct / 100, breaks=low > most_pct / 100)
    reason = f"The share of {name} is {_in_words(found)}, against at most {most_pct:g}%."
    if unseen and verdict != Verdict.FAIL:
        verdict, reason = Verdict.NOT_MEASURED, _cannot_see(unseen)
    elif verdict == Verdict.TOO_CLOSE and (unknown or measured < 1):
        reason += f" With what is unknown or not measured it could be {high:.1%}."
    return Check(name, f"at most {most_pct:g}%", verdict, reason)


def check_forbidden(
    name: str, rule: Forbidden, items: int, measured: float, unseen: list[str]
) -> Check:
    over = f" over {rule.over_g:g} g" if rule.over_g else ""
    if items:
        verdict, reason = Verdict.FAIL, f"Forbidden {name}{over}: {items} found."
    elif unseen:
        verdict, reason = Verdict.NOT_MEASURED, _cannot_see(unseen)
    elif measured < 1:
        verdict = Verdict.TOO_CLOSE
        reason = f"The {_percent(1 - measured)} that was not measured could hold {name}{over}."
    else:
        verdict, reason = Verdict.PASS, f"No {name}{over} was identified."
    return Check(name, f"no item{over}", verdict, reason)


def overall(checks: list[Check]) -> tuple[Verdict, str]:
    """The worst verdict, and why. Purity is the first check."""
    for verdict in (Verdict.FAIL, Verdict.TOO_CLOSE):
        if reasons := [check.reason for check in checks if check.verdict == verdict]:
            return verdict, " ".join(reasons)
    unmeasured = ", ".join(check.name for check in checks if check.verdict == Verdict.NOT_MEASURED)
    return Verdict.PASS, checks[0].reason + (unmeasured and f" Not measured: {unmeasured}.")


def _bounds(found: Share, measured: float) -> tuple[float, float]:
    """The part that was not measured may hold none of the materials, or nothing else."""
    if found.low is None or found.high is None:
        return 0, 1
    return found.low * measured, found.high * measured + 1 - measured


def _decide(meets: bool, breaks: bool) -> Verdict:
    return Verdict.PASS if meets else Verdict.FAIL if breaks else Verdict.TOO_CLOSE


def _in_words(found: Share) -> str:
    if found.low is None or found.high is None:
        return f"{found.share:.1%} (uncorrected: the model's confusions are not known)"
    return f"{found.share:.1%} ({found.low:.1%} to {found.high:.1%})"


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else f"{100 * share:.1g}%"


def _cannot_see(materials: list[str]) -> str:
    return f"This measurement cannot rule out {', '.join(materials)}."
