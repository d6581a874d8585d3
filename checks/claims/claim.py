"""A claim: a statement about a measurement, with the scales over which it should hold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from ermcheck.checks.results import Configuration, Result

if TYPE_CHECKING:
    from ermcheck.checks.execution.interfaces import Executor

Kind = Literal["rate", "bound", "forall", "derivatives"]
Profile = Literal["default", "paper"]


@dataclass(eq=False, repr=False)
class Claim:
    """Made by `rate`, `bound`, `forall` or `derivatives`.

    Nothing is validated until the claim is checked, so that one bad claim cannot hide the others in its file.
    """

    kind: Kind
    function: Callable[..., Any]
    relation: str
    scales: Mapping[str, Any]
    formula: Any = None
    where: Any = None
    statistic: str | float | None = None
    tolerance: float | None = None
    examples: int | None = None
    expect: str = "supported"
    statement: str = ""
    source: str = ""
    replicates: int | None = None
    twins: Mapping[str, Any] = field(default_factory=dict)
    output: str | None = None
    figure: Any = None
    closed_forms: Mapping[str, Any] = field(default_factory=dict)
    exhaustive: bool = False
    paper: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return function_name(self.function)

    @property
    def __name__(self) -> str:
        return self.name.strip("<>")

    def __call__(self, *arguments: Any, **scales: Any) -> Any:
        """The measurement itself. Looking like its function also lets a claim take pytest's marks."""
        return self.function(*arguments, **scales)

    def check(
        self,
        seed: int = 0,
        *,
        at: Configuration | None = None,
        profile: Profile = "default",
        executor: "Executor | None" = None,
    ) -> Result:
        """Judge the claim, or with `at` replay one configuration."""
        from ermcheck.checks.execution.run import Run

        return Run({self.name: self}, seed=seed, at=at, profile=profile, executor=executor).results()[0]

    def require(self, seed: int = 0, **options: Any) -> Result:
        """Judge the claim, and raise AssertionError unless the verdict is the expected one."""
        __tracebackhide__ = True
        result = self.check(seed, **options)
        if not result:
            raise AssertionError(str(result))
        return result

    def under(self, profile: Profile) -> "Claim":
        """The claim with the ranges and the replicates of a profile."""
        if profile == "default" or not self.paper:
            return self
        counts = {name: value for name, value in self.paper.items() if name in ("replicates", "examples")}
        scales = {name: value for name, value in self.paper.items() if name not in counts}
        return replace(self, scales={**self.scales, **scales}, paper={}, **counts)

    def twin_claims(self) -> dict[str, "Claim"]:
        bare = replace(self, statement="", twins={}, figure=None, closed_forms={})
        return {
            name: replace(twin if isinstance(twin, Claim) else replace(bare, formula=twin), expect="refuted")
            for name, twin in self.twins.items()
        }

    def __repr__(self) -> str:
        return f"<{self.kind} claim on {self.name}>"


def function_name(function: Any) -> str:
    inner = getattr(function, "func", function)  # a functools.partial has no name of its own
    return str(getattr(inner, "__name__", type(inner).__name__))
