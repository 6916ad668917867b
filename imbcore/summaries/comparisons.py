"""Sentences on a comparison, a sweep and a learning curve."""

import numpy as np
import pandas as pd

from imbcore.display import describe, tabulate
from imbcore.evaluation.comparison import DUMMY, TIE, Comparison
from imbcore.evaluation.significance import ALPHA
from imbcore.metrics import MACRO, METRICS, OVER_ALL_THRESHOLDS
from imbcore.techniques.goals import Goal
from imbcore.techniques.portfolio import MEMBERS
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.resampling import TUNABLE
from imbcore.wording import counted

WIDE = 0.05  # an interval that allows a gain this large is no tie; for cost and Brier, twice this, relatively


def name_metric(comparison: Comparison) -> str:
    aim, classes = comparison.goal.aim, comparison.classes
    is_of_one = len(classes.labels) > 2 and aim not in MACRO
    return METRICS[aim].in_text + f" for {classes.positive_name} against the rest" * is_of_one


@tabulate.register
def tabulate_comparison(comparison: Comparison) -> pd.DataFrame:
    return comparison.table.set_index("recipe")[["verdict", "default", "tuned", "threshold", "roc_auc"]]


@describe.register
def describe_comparison(comparison: Comparison) -> str:
    """What to use, and how sure that is."""
    choice, metric = comparison.recommended, METRICS[comparison.goal.aim]
    if not comparison.is_complete:
        done, asked = len(comparison.outcomes), len(set(comparison.recipes))
        if comparison.is_searching and choice:
            so_far = f"{name_metric(comparison)} {comparison.scored[choice].means['tuned']:.3f}"
            return f"Best so far, of {counted(done, 'recipe')}: {choice.label} ({so_far}). The search is not finished."
        return f"{done} of {asked} recipes are done. The conclusion needs them all."
    if choice is None:
        return "Every recipe failed; the table says why."
    if not comparison.beats_guessing:
        return _no_better_than_guessing(comparison)
    means = comparison.scored[choice].means
    use = f"{choice.model_name} with no technique" if choice == choice.baseline else choice.label
    use = choice.model_name if choice.score_column else use
    use += f", at a threshold near {means['threshold']:{'g' if choice.score_column else '.2g'}}" * (
        comparison.goal.aim not in MACRO
    )
    use += f" ({name_metric(comparison)} {means['tuned']:.3f})"
    advice = f"Use {use}."
    if comparison.verdicts[choice] == TIE:
        advice += " Its technique is ahead by enough to keep, though the lead could be luck."
    if (room := comparison.room_above(choice)) > (2 * WIDE * means["tuned"] if metric.sign < 0 else WIDE):
        few = f"with {counted(comparison.positives, 'positive row')}, " * (comparison.goal.aim not in MACRO)
        advice += f" The data is too small to tell for sure: {few}another recipe could be up to {room:.2g} better."
    return " ".join([*_which_model(comparison), *_verdict_counts(comparison), advice])


def _which_model(comparison: Comparison) -> list[str]:
    model, scored, plain = comparison.best_model, comparison.scored, Recipe()
    if model is None or (tried := sum(it == it.baseline for it in comparison.learners)) < 2:
        return []
    if own := [it for it in comparison.learners if it.score_column]:
        rivals = [it for it in comparison.learners if it == it.baseline and it != model]
        other = max(rivals if model in own else own, key=comparison.merit)
        gap = comparison.difference(model, other)
        return [
            f"{model.model_name} is best, with {name_metric(comparison)} {scored[model].means['tuned']:.3f}. Its "
            f"paired difference from {other.model_name} is {gap.mean:+.3f} ± {gap.margin():.3f}, which is "
            f"{'real' if gap.p_value < ALPHA else 'not detectable'}."
        ]
    if model == plain:
        return [f"Of {tried} models, none is far enough ahead to replace logistic regression."]
    said = f"Of {tried} models, the best is {model.model_name}"
    if plain in scored:
        ours, theirs = (scored[it].means["tuned"] for it in (model, plain))
        said += f": {name_metric(comparison)} {ours:.3f}, against {theirs:.3f} for logistic regression"
        said += ", which is no detectable difference" * (scored[model].estimate(scored[plain]).p_value >= ALPHA)
    return [f"{said}."]


def describe_search(comparison: Comparison) -> str:
    """How a search came by its winner."""
    said = "The models were raced on a sample of the training rows, and the best were then trained on all. "
    said *= comparison.is_raced
    if comparison.winner and (weights := comparison.winner.members):
        parts = (
            f"{weight / sum(weights.values()):.0%} {MEMBERS[name].label.lower()}" for name, weight in weights.items()
        )
        said += f"The blend is {', '.join(parts)}. Techniques are tried on its main member first."
    return said.strip()


def describe_gains(comparison: Comparison) -> str:
    gains = comparison.gains
    parts = [f"the {name} {gain:+.3f}" for name, gain in gains.items()]
    return (
        f"What each choice gains in {name_metric(comparison)}: {', '.join(parts)}. The threshold's gain is over 0.5, "
        "for the simplest model. The others are on top of a tuned threshold, and the technique is the best one tried."
    )


def _no_better_than_guessing(comparison: Comparison) -> str:
    scored, aim, positives = comparison.scored, comparison.goal.aim, comparison.positives
    rule = "flagging everyone" if scored[DUMMY].means["recall"] > 0.5 else "flagging no one"
    rule = "guessing" if aim in (*OVER_ALL_THRESHOLDS, *MACRO) else rule
    cause = "The columns say little about the class"
    if (auc := max(outcome.means["roc_auc"] for outcome in scored.values())) > 0.6:
        cause = f"The models do rank the rows (ROC AUC {auc:.2f}), but that is worth little on this metric"
    few = f", or {counted(positives, 'positive row')} are too few to tell" * (positives < 500)
    return f"Nothing here detectably beats {rule} on {name_metric(comparison)}. {cause}{few}."


def _verdict_counts(comparison: Comparison) -> list[str]:
    better, worse, tied = (list(comparison.verdicts.values()).count(it) for it in ("better", "worse", TIE))
    if not (judged := better + worse + tied):
        return []

    def some(count: int, state: str) -> str:
        if judged == 1:
            return f"the technique {'is' if count else 'is not'} {state}"
        return f"{count or 'none'} of {judged} techniques {'is' if count < 2 else 'are'} {state}"

    found = some(better, "detectably better")
    if worse:
        found += "; it is worse" if judged == 1 else f", and {worse} {'is' if worse < 2 else 'are'} worse"
    if comparison.goal.aim in OVER_ALL_THRESHOLDS:
        return [f"On this metric, {found}."]
    paired = [recipe for recipe in comparison.scored if recipe.baseline in comparison.scored]
    ahead = sum(comparison.merit(it, "default") > comparison.merit(it.baseline, "default") for it in paired)
    untuned = "Taking the highest-scoring class" if comparison.goal.aim in MACRO else "At threshold 0.5"
    return [f"{untuned}, {some(ahead, 'ahead')} of the baseline.", f"With every threshold tuned, {found}."]


def describe_verdict(comparison: Comparison, recipe: Recipe) -> str:
    """One technique against its baseline."""
    if (verdict := comparison.verdicts[recipe]) == "failed":
        return f"{recipe.technique} could not be compared with the baseline. The Compare page says why."
    ours, theirs = (comparison.scored[it].means["tuned"] for it in (recipe, recipe.baseline))
    standing = "not detectably better" if verdict == TIE else f"detectably {verdict}"
    return (
        f"{recipe.technique} is {standing} than the baseline: with both thresholds tuned, "
        f"{name_metric(comparison)} is {ours:.3f} against {theirs:.3f}."
    ) + " That lead is enough to keep it." * (verdict == TIE and comparison.is_worthwhile(recipe))


def _span(comparison: Comparison, at: str) -> str:
    values = [outcome.means[at] for outcome in comparison.learners.values()] or [0]
    return f"{min(values):.3f} to {max(values):.3f}"


def describe_tuning(comparison: Comparison) -> str:
    name = name_metric(comparison)
    if comparison.goal.aim in OVER_ALL_THRESHOLDS:
        return (
            f"No threshold changes {name}, so each ring lies under its dot. They run from {_span(comparison, 'tuned')}."
        )
    return (
        f"At 0.5 (rings), {name} runs from {_span(comparison, 'default')}; tuned (dots), from "
        f"{_span(comparison, 'tuned')}. A lead that is gone among the dots was only a moved threshold."
    )


def describe_differences(comparison: Comparison) -> str:
    judged = comparison.table.dropna(subset="difference")
    if judged.empty:
        return "There is no technique with a result, so there are no differences to draw."
    return (
        f"{(judged['verdict'] == TIE).sum()} of {len(judged)} intervals cross zero, which is no detectable difference. "
        "They are 95% intervals, widened for the number of recipes."
    )


def describe_folds(comparison: Comparison) -> str:
    luck = np.median([np.ptp(outcome.tuned) for outcome in comparison.learners.values()] or [0])
    return (
        f"Each dot is a fold, at its tuned threshold. A typical recipe's folds lie up to {luck:.2g} apart by luck "
        f"alone, while the recipes' means run from {_span(comparison, 'tuned')}."
    )


def describe_sweep(table: pd.DataFrame, setting: str, goal: Goal) -> str:
    metric, done = METRICS[goal.aim], table.dropna(subset="tuned")
    best = done.loc[(metric.sign * done["default"]).idxmax()]
    return (
        f"At threshold 0.5, the {TUNABLE[setting]} moves {metric.in_text} between {done['default'].min():.3f} and "
        f"{done['default'].max():.3f}, and is best at {best['value']:g}. With a tuned threshold it moves between "
        f"{done['tuned'].min():.3f} and {done['tuned'].max():.3f}. The best point was picked on these same "
        "folds; the tuned recipe gives an unbiased score."
    )


def describe_learning(table: pd.DataFrame, goal: Goal) -> str:
    metric, done = METRICS[goal.aim], table.dropna(subset="tuned")
    half, full = done.iloc[max(0, len(done) - 3)], done.iloc[-1]
    gain = metric.sign * (full["tuned"] - half["tuned"])
    verdict = "still improving, so more data would probably help"
    if gain < 0.02 * abs(half["tuned"]):
        verdict = "level, so more rows of the same kind would probably add little"
    elif gain < full["tuned_margin"] / 2:
        verdict = "improving, but by less than the noise: more data might help"
    return (
        f"From {half['value']:,.0f} to {full['value']:,.0f} positives, {metric.in_text} goes from "
        f"{half['tuned']:.3f} to {full['tuned']:.3f}. The curve is {verdict}."
    )
