import pandas as pd
import streamlit as st

from imbcore import Goal, Recipe, Task, decide, final_curve
from imbcore.figures.curves import Series
from imbcore.figures.panel import Panel
from imbcore.figures.style import recipe_colour
from pages.ui import jobs, state
from pages.ui.lesson import Facts, Lesson, Step, pick, show, showing, threshold
from pages.ui.result_table import result_table
from pages.ui.view import Source, View

COSTS = Goal("cost", miss=200, alarm=10)
TECHNIQUES = {
    "None": Recipe(),
    "SMOTE": Recipe("smote"),
    "Undersampling": Recipe("random_under"),
    "Balanced weights": Recipe(weights="balanced"),
}


def hidden_cost(task: Task, recipe: Recipe, cut: float) -> float:
    return final_curve(task, recipe, goal=COSTS).at(cut).cost


def explore(task: Task) -> None:
    recipe = pick("Technique", TECHNIQUES, "All with logistic regression.")
    showing(recipe=recipe)
    curve = jobs.result("Fitting", decide, task, recipe, COSTS).curve
    chosen = Series(recipe.technique, recipe_colour(recipe), curve)
    metrics = ("cost", "recall", "precision")
    show(task, Panel(chosen, None, task.positive_name, task.negative_name, metrics, (), matrices=False, presets=()))
    entries = state.get().learning.entries
    if st.button("Score it on the hidden rows", type="primary", help="Your first entry is the fair one."):
        cost = hidden_cost(task, recipe, threshold())
        entries.insert(0, (recipe.technique, threshold(), cost, cost - measure(task)["par"]))
    if entries:
        rows = [(name, cut, f"{cost:,.0f}", f"{extra:+,.0f}") for name, cut, cost, extra in entries]
        table = pd.DataFrame(rows, columns=["Technique", "Threshold", "Cost on the hidden rows", "Over the target"])
        st.html(result_table(table, "Your entries"))


def measure(task: Task) -> Facts:
    theory = round(COSTS.theoretical_threshold(task.splitter), 3)
    costs = {"default": hidden_cost(task, Recipe(), 0.5), "par": hidden_cost(task, Recipe(), theory)}
    return {
        "miss": COSTS.miss,
        "alarm": COSTS.alarm,
        "theory": theory,
        "seen": len(task.y),
        "hidden": len(task.table.frame) - len(task.y),
        **costs,
    }


STEP = Step(
    question="A missed fraud costs {miss:.0f}, and a false alarm {alarm:.0f}. Where is the baseline's "
    "cheapest threshold?",
    answers=("Far below one half", "At one half", "Far above one half"),
    try_this="Find the cheapest technique and threshold on the {seen:,} rows that you can see. Then score it on "
    "{hidden:,} hidden rows, which are fewer and so cost less: there, the cost to beat is {par:,.0f}.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["theory"] < 0.1 and f["par"] < 0.8 * f["default"],
    explanation="Flagging saves money once the chance of fraud passes {alarm:.0f} / ({alarm:.0f} + {miss:.0f}) = "
    "{theory:.3f}. There the baseline costs {par:,.0f} on the hidden rows, against {default:,.0f} at 0.5. A "
    "few frauds either way is luck, and moves the cost by hundreds. If you beat that only after many entries, you have "
    "tuned on the hidden rows, and they are hidden no longer.",
)
LESSON = Lesson("cost-challenge", 10, "A cost challenge", View(Source(final_share=0.3), goal=COSTS), (STEP,), "decide")
