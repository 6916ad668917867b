"""Everything that a visitor has chosen. It follows them across pages, and is what a link holds."""

from dataclasses import dataclass, field, replace

from imbcore import Goal, ImbcoreError, Recipe, Validation
from imbcore.data.generated import Shape
from imbcore.data.task import Choices
from imbcore.evaluation.study import Study
from imbcore.options import within
from imbcore.techniques.goals import AIMS, COMPARABLE

UPLOAD = "upload"


@dataclass(frozen=True)
class Source:
    """Which rows the task is made of."""

    example: str = "fraud"
    shape: Shape = field(default_factory=Shape)
    choices: Choices = field(default_factory=Choices)
    final_share: float = 0.0
    final_plan: Validation = field(default_factory=Validation)
    sample: int | None = None

    def __post_init__(self) -> None:
        if self.final_share and not within(self.final_share, 0.05, 0.5):
            raise ImbcoreError("The final test set must be 5% to 50% of the table.")
        if self.sample is not None and not within(self.sample, 100, 2_000_000):
            raise ImbcoreError("A sample must have at least 100 rows.")


@dataclass(frozen=True)
class View:
    """`threshold` is None until the visitor chooses one."""

    source: Source = field(default_factory=Source)
    recipe: Recipe = field(default_factory=Recipe)
    plan: Validation = field(default_factory=Validation)
    goal: Goal = field(default_factory=Goal)
    study: Study = field(default_factory=Study)
    threshold: float | None = None
    metric: str = "f1"
    twin: bool = False
    large: bool = False
    lesson: str | None = None
    step: int = 1
    x: str | None = None
    y: str | None = None

    def __post_init__(self) -> None:
        # Just above 1 flags no one, even where some scores are exactly 1.
        if self.threshold is not None and not within(self.threshold, 0, 1.001):
            raise ImbcoreError("The threshold must be a number from 0 to 1.")
        if self.metric not in COMPARABLE or self.goal.aim not in AIMS:
            raise ImbcoreError("That metric or goal cannot be used here.")

    @property
    def judged_by(self) -> Goal:
        """The Compare page's metric, with the beta or the costs that it needs and nothing else."""
        return replace(self.goal, aim="cost") if self.metric == "cost" else Goal(self.metric, beta=self.goal.beta)

    @property
    def cut(self) -> float:
        return 0.5 if self.threshold is None else self.threshold


# A first visit shows a remedy at work, since two identical matrices would teach nothing.
OPENING = View(recipe=Recipe("smote"))
