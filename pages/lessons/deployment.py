from dataclasses import replace

from imbcore import Goal, Recipe, Task, decide, evaluate
from imbcore.data.generated import Shape
from imbcore.data.task import Choices
from pages.ui.lesson import Facts, Lesson, Step, panel, pick, showing
from pages.ui.tables import example_task
from pages.ui.view import Source, View

TABLE = Source("shapes", Shape("blobs", 20_000, 0.1, 0.8))
IN_USE = replace(TABLE, choices=Choices(population_prevalence=0.003))
COSTS = Goal("cost", miss=100, alarm=5)


def explore(_: Task) -> None:
    source = pick("Prevalence in use", {"10%, as in the table": TABLE, "0.3%": IN_USE}, "The table stays the same.")
    showing(source=source)
    panel(example_task(source), Recipe(), metrics=("recall", "precision", "false_positive_rate"))


def measure(task: Task) -> Facts:
    trained, real = decide(task, Recipe(), COSTS), decide(example_task(IN_USE), Recipe(), COSTS)
    found = evaluate(task).curve.at(trained.threshold)
    same_rows = real.curve.entry(real.curve.matching_recall(found.tp))
    each = 10_000 / real.curve.rows
    return {
        "precision": found.metric("precision"),
        "real_precision": same_rows.metric("precision"),
        "cost": each * same_rows.cost,
        "nothing": each * real.curve.entry(0).cost,
        "best": each * real.curve.at(real.threshold).cost,
    }


STEP = Step(
    question="A table is reduced to 10% positives, and its cheapest threshold gives {precision:.0%} precision. In use, "
    "0.3% of rows are positive. What does that threshold cost there?",
    answers=("More than flagging no one", "A little more than the best threshold", "The same: it is still the best"),
    try_this="Switch the prevalence in use, and drag until recall is the same as before. Watch the false alarms.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["cost"] > f["nothing"] > f["best"],
    explanation="Precision falls to {real_precision:.1%}, as far more negatives now face the same threshold. With a "
    "miss at 100 and a false alarm at 5, each 10,000 rows cost {cost:,.0f}. Flagging no one costs {nothing:,.0f}, and "
    "the right threshold {best:,.0f}. Give the prevalence in use on the Decide page before you choose a threshold.",
)
LESSON = Lesson("deployment", 11, "Another prevalence in use", View(TABLE, goal=COSTS), (STEP,), "decide")
