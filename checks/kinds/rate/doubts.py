"""Why a rate that was not refuted may still not be supported, each with its remedy."""

import math

from ermcheck.checks.claims.notation import left_side, listed, number
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.kinds.rate.decision import RateDecision
from ermcheck.checks.kinds.rate.estimates import INTERVAL_Z
from ermcheck.checks.kinds.rate.floors import is_residue
from ermcheck.checks.kinds.rate.path_tests import PathTest, State
from ermcheck.checks.kinds.rate.plan import PathPlan
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.ratios import Ratio
from ermcheck.checks.kinds.rate.remedies import levelling_off, remedy_for
from ermcheck.checks.kinds.rate.rules import FAR_HALF, LAST_QUARTER
from ermcheck.checks.sampling.health import Doubt
from ermcheck.checks.search.paths import FEWEST_RUNGS

_SEEN_THROUGH = (State.FLAT, State.UNDER, State.RECOVERED)


def doubt_about(decision: RateDecision) -> Doubt | None:
    plan = decision.plan
    if plan.too_short:
        name = plan.too_short[0]
        return Doubt(
            f"The range of {name}, {plan.scope.scales[name]}, is too short to show a rate.",
            f"Widen it to a factor of 4 or more, better 100; or write {name}=within(a, b) if it is no limit.",
        )
    if plan.without_a_path:
        place = f" at {describe(group)}" if (group := plan.scope.varying(plan.without_a_path[0])) else ""
        return Doubt(
            f"The table has no straight path of {FEWEST_RUNGS} sizes that spans a factor of 4{place}, so a trend "
            "cannot be told from a lower-order term.",
            f"Simulate on a grid of {' and '.join(plan.limits)}, with {FEWEST_RUNGS} or more values of each.",
        )
    if stalled := _stalled_scale(plan):
        return Doubt(
            f"For {plan.scope}, no path that spans a factor of 4 takes {stalled} toward its limit.",
            f"Widen the ranges so that `where` leaves such a path; or make {stalled} a within(a, b).",
        )
    needed = [test for test in plan.tests if test.is_needed]
    if decision.sampler.is_out_of_time:
        so_far = [f" So far, {_standing(_steepest(seen))}" for seen in [[t for t in needed if t.is_readable]] if seen]
        return Doubt(f"The time limit came before every path was settled.{''.join(so_far)}", "Allow more time.")
    if unreached := [test for test in needed if test.state is State.UNREACHED]:
        return Doubt(
            f"The quantile could not be measured all along the path {route(unreached[0])}.",
            "Draw everything from `rng`, allow more replicates, or stop the range at a larger probability.",
        )
    if all(test.state is State.ZERO or not test.measured()[0] for test in needed):
        often = "nearly always" if any(sample.values.any() for sample in decision.quoted) else "always"
        return Doubt(
            f"The quantity is {often} zero, so every rate would pass.",
            "Check the measurement; if zero is right, state it as a bound.",
        )
    if heavy := [test for test in needed if test.state is State.HEAVY]:
        return _doubt_about_mean(heavy[0])
    if unsettled := unsettled_tests(plan):
        steepest = _steepest(unsettled)
        return Doubt(f"{_worry(steepest)} At worst, {_standing(steepest)}", str(remedy_for(unsettled, plan)))
    for test in (test for test in needed if test.floor and test.state not in _SEEN_THROUGH):
        # One side of the ranges may lie under the floor, if another path shows the same direction.
        parallel = [t for t in needed if t.ratio is test.ratio and t.path.direction == test.path.direction]
        in_sight = [
            t for t in parallel if t.state in _SEEN_THROUGH and (test.state is State.ZERO or t.region is test.region)
        ]
        if test.floor and not (in_sight and (test.state is State.ZERO or test.floor.is_resolution)):
            return Doubt(
                f"On the path {route(test)}, the quantity reaches {test.floor.cause}, and the part before that "
                "does not settle the rate.",
                f"Measure it more finely, or start the range of {test.path.fastest} where the quantity is larger.",
            )
    return None


def doubt_about_residue(decision: RateDecision) -> Doubt | None:
    if not is_residue(decision.quoted):
        return None
    largest = max(sample.values.max() for sample in decision.quoted)
    return Doubt(
        f"The quantity is always zero, up to rounding: it never passes {largest:.1e}.",
        "Check that it measures what you meant; an identity is a `forall`.",
    )


def doubt_about_idle(name: str) -> Doubt:
    return Doubt(
        f"The formula uses {name}, but {name} changes nothing. With all else fixed, the function gave the "
        "same answer all over its range, so no dependence on it could have failed.",
        f"Use it in the function, or take it out of the claim. If it is a probability of failure, say so with "
        f'statistic="1 - {name}".',
    )


def unsettled_tests(plan: PathPlan) -> list[PathTest]:
    return [test for test in plan.tests if test.is_needed and test.state in (State.OPEN, State.STUCK)]


def measured_name(ratio: Ratio) -> str:
    """What stands on the formula's left. The usual band of quantiles is "with high probability", and goes unsaid."""
    claim = ratio.sampler.claim
    if not ratio.sampler.has_plain_replicates:
        return left_side(ratio.sampler.statistic(ratio.band), claim.measured)
    if isinstance(claim.statistic, float):
        return left_side(f"{claim.statistic:g} quantile", claim.measured)
    return left_side("mean" if claim.statistic == "mean" else "", claim.measured)


def route(test: PathTest) -> str:
    """It follows the words "the path"."""
    rungs = [sample.at for sample in test.whole] if test.state in (State.RECOVERED, State.FLOORED) else test.path.rungs
    first, last = (test.region.scope.varying(rungs[i]) for i in (0, -1))
    moves = [f"{name} from {number(x)} to {number(last[name])}" for name, x in first.items() if x != last[name]]
    held = [f"{name} = {number(x)}" for name, x in first.items() if x == last[name]]
    return f"that takes {listed(moves)}" + f" (with {', '.join(held)})" * bool(held)


def trend_in_words(test: PathTest) -> str:
    if not test.is_readable:
        return "is zero at most sizes"
    (slope, error), name = test.slope(*FAR_HALF), test.path.fastest
    scale = test.region.limits[name]
    power = test.ratio.sign * slope * math.copysign(1, scale.end - scale.start)
    decimals = 2 if abs(power) >= 0.1 else 3
    margin = f" (± {rounded:g})" if (rounded := round(INTERVAL_Z * error, decimals)) else ""
    return f"goes like {name}^{round(power, decimals) + 0:g}{margin} over the second half of the path"


def _doubt_about_mean(test: PathTest) -> Doubt:
    """Among a few replicates, even a light tail can leave one draw to carry the mean."""
    if test.count < POLICY.before_a_rare_draw:
        return Doubt(
            f"With {test.count:,} replicates at each configuration, the mean rests on too few large draws to be "
            f"estimated on the path {route(test)}.",
            f"More replicates may settle it: up to {POLICY.before_a_rare_draw:,} at each configuration. "
            "Or state the rate for a quantile, which needs fewer.",
        )
    return Doubt(
        f"The tails are too heavy to estimate the mean on the path {route(test)}.",
        "State the rate for a quantile instead; more replicates will not help.",
    )


def _worry(test: PathTest) -> str:
    """What keeps the path from supporting the claim. A ratio that moves the claim's way may still hide a fault."""
    wrong, right, drift = ("rising", "falls", "rise") if test.ratio.sign > 0 else ("falling", "rises", "fall")
    if test.is_readable:
        (far, far_error), (end, end_error) = test.slope(*FAR_HALF), test.slope(*LAST_QUARTER)
        if far + INTERVAL_Z * far_error < 0 and end - INTERVAL_Z * end_error <= 0:
            return f"The ratio of the two sides {right}, but a slow {drift} could still be hidden under that."
    return f"The ratio of the two sides may still be {wrong}."


def _steepest(tests: list[PathTest]) -> PathTest:
    return max(tests, key=lambda test: test.slope(*FAR_HALF)[0] if test.is_readable else -math.inf)


def _standing(test: PathTest) -> str:
    standing = f"on the path {route(test)}, the ratio {trend_in_words(test)}."
    if test.floor:
        standing += f" Past that it reaches {test.floor.cause}."
    if test.is_readable and (levelling := levelling_off(test)):
        standing += f" Its slope is falling, so it may level off by {describe({test.path.fastest: levelling[2]})}."
    return standing


def _stalled_scale(plan: PathPlan) -> str | None:
    """Every extreme direction needs a path: an interior one shows only a part of a wrong exponent."""
    for region in dict.fromkeys(test.region for test in plan.tests):
        taken = {path.direction for path in region.main_paths}
        missed = [direction for direction in region.extremes if direction not in taken]
        for axis, name in reversed(list(enumerate(plan.limits))):
            if not any(direction[axis] for direction in taken) or any(direction[axis] for direction in missed):
                return name
    return None if plan.tests else list(plan.limits)[-1]
