"""Everything that a visitor has chosen. It follows them across pages, and is what a link or a project holds."""

from dataclasses import dataclass, field, replace

from imbcore import Goal, ImbcoreError, ReadOptions, Recipe, Validation
from imbcore.data.generated import Shape
from imbcore.data.task import Choices
from imbcore.evaluation.network_training import NetworkGrid
from imbcore.evaluation.study import Study
from imbcore.options import within

UPLOAD = "upload"


@dataclass(frozen=True)
class Source:
    """Which rows the task is made of.

    A final share is drawn once. `final_rows` holds the result; a link to an example holds instead the
    `final_choices` under which it was drawn, where those have changed since.
    """

    example: str = "fraud"
    shape: Shape = field(default_factory=Shape)
    choices: Choices = field(default_factory=Choices)
    final_share: float = 0.0
    final_plan: Validation = field(default_factory=Validation)
    sample: int | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    final_choices: Choices | None = None
    final_rows: tuple[int, ...] = ()
    final_file: bool = False

    def __post_init__(self) -> None:
        if self.final_share and not within(self.final_share, 0.05, 0.5):
            raise ImbcoreError("The final test set must be 5% to 50% of the table.")
        if self.sample is not None and not within(self.sample, 100, 2_000_000):
            raise ImbcoreError("A sample must have at least 100 rows.")


@dataclass(frozen=True)
class View:
    """`threshold` is None until something sets it, and `threshold_from` says what did.

    Until `plan_chosen`, the plan's kind and column follow the table's own validation.
    """

    source: Source = field(default_factory=Source)
    recipe: Recipe = field(default_factory=Recipe)
    plan: Validation = field(default_factory=Validation)
    goal: Goal = field(default_factory=Goal)
    study: Study = field(default_factory=Study)
    threshold: float | None = None
    threshold_from: str = "hand"
    plan_chosen: bool = field(default=False, compare=False)
    grid: NetworkGrid = field(default_factory=NetworkGrid)
    twin: bool = False
    large: bool = False
    lesson: str | None = None
    step: int = 1
    x: str | None = None
    y: str | None = None

    def __post_init__(self) -> None:
        # Just above 1 flags no one, even where some scores are exactly 1.
        # An upload's address does not name its column of scores, whose units may be any.
        is_free = self.recipe.score_column or self.source.example == UPLOAD
        if self.threshold is not None and not within(self.threshold, *((-1e30, 1e30) if is_free else (0, 1.001))):
            raise ImbcoreError("The threshold must be a number from 0 to 1.")
        if self.threshold_from not in ("hand", "goal", "compare"):
            raise ImbcoreError("A threshold is set by hand, by the goal or on the Compare page.")
        added = tuple(map(self._with_goal, self.study.added))
        vars(self).update(recipe=self._with_goal(self.recipe), study=replace(self.study, added=added))

    def _with_goal(self, recipe: Recipe) -> Recipe:
        """There is one goal, so a recipe that is tuned for F-beta or for cost takes its beta and its costs."""
        return replace(recipe, tune_for=self.goal.for_metric(recipe.tune_goal.aim)) if recipe.tune else recipe

    @property
    def cut(self) -> float:
        is_usable = self.recipe.score_column or within(self.threshold, 0, 1.001)
        return self.threshold if self.threshold is not None and is_usable else 0.5


# A first visit shows a technique at work, since two identical matrices would teach nothing.
OPENING = View(recipe=Recipe("smote"))
