"""For whom a threshold works, and for whom it does not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import betaincinv
from scipy.stats import hypergeom

from imbcore.cache import results
from imbcore.data.labels import distinct
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.evaluation.cross_validation import evaluate
from imbcore.evaluation.significance import ALPHA
from imbcore.evaluation.splits import Plan, resolve_plan
from imbcore.metrics import Counts
from imbcore.techniques.preprocessing import MISSING, MOST_LEVELS, OTHER, as_levels
from imbcore.techniques.recipe import Recipe
from imbcore.values import Array

FEWEST_POSITIVES, SMALLEST_SHARE = 10, 0.05  # of the positives, for a subgroup to be sizeable


def breakdown_columns(task: Task) -> list[str]:
    """Every column that can divide the rows, whether or not the model sees it."""
    unfit = {*task.left_out("identifier"), *task.left_out("group"), *task.columns_of("text")}
    return [name for name in task.kinds if name not in unfit]


def _is_binned(values: pd.Series) -> bool:
    return values.dtype.kind in "iufM" and distinct(values, 8) > 8


def _text(value: object) -> str:
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:,.10g}"


def _cuts(values: pd.Series, parts: int) -> list[object]:
    """Round values that divide a column into about that many equal parts."""
    found = values.quantile(np.arange(1, parts) / parts, interpolation="lower")
    is_date, digits = values.dtype.kind == "M", 0
    if not is_date and (span := values.quantile(0.95) - values.quantile(0.05)) > 0:
        digits = int(np.ceil(1.3 - np.log10(span)))
    found = found.dt.floor("D") if is_date else found.round(digits)
    return sorted({it for it in found if it > values.min()})


def _groups(values: pd.Series) -> tuple[Array, list[str]]:
    """Each row's group, and the groups' names: about five bins, or the commonest levels."""
    if _is_binned(values) and (cuts := _cuts(values, 5)):
        names = [f"{_text(low)} to under {_text(high)}" for low, high in pairwise(cuts)]
        names = [f"under {_text(cuts[0])}", *names, f"{_text(cuts[-1])} or more", MISSING]
        codes = sum((values >= cut).to_numpy(dtype=int) for cut in cuts)
        return np.where(values.isna(), len(names) - 1, codes), names
    levels = as_levels(values)
    common = levels.value_counts().index[:MOST_LEVELS]
    return np.where((codes := common.get_indexer(levels)) < 0, len(common), codes), [*common, OTHER]


@results
def _cells(task: Task, recipe: Recipe, plan: Validation, threshold: float) -> tuple[Array, Array]:
    """The scored rows' positions, and for each whether it is a TP, FP, FN or TN, as 0 to 3."""
    run = evaluate(task, recipe, plan)
    rows = np.concatenate([fold.split.test for fold in run.first_repeat])
    scores = np.concatenate([fold.scores[:, task.positive_code] for fold in run.first_repeat])
    return rows, 2 * (scores < run.curve.sign * threshold) + (task.y[rows] != task.positive_code)


def _with_interval(name: str, hits: Array, others: Array, odds: float = 1) -> dict[str, Array]:
    """A share with Jeffreys' 95% interval. Each hit counts `odds` times."""
    with np.errstate(invalid="ignore"):
        share = hits / (hits + others)
    low, high = (betaincinv(hits + 0.5, others + 0.5, it) for it in (ALPHA / 2, 1 - ALPHA / 2))
    shares = {name: share, f"{name}_low": np.minimum(low, share), f"{name}_high": np.maximum(high, share)}
    return {key: odds * it / (odds * it + 1 - it) for key, it in shares.items()}


def subgroups(
    task: Task,
    recipe: Recipe | None = None,
    threshold: float = 0.5,
    plan: Plan = None,
    columns: list[str] | None = None,
) -> pd.DataFrame:
    """Break the held-out results down by each column's levels, or by bins of its values.

    Parameters
    ----------
    task : Task
    recipe : Recipe, optional
    threshold : float, default=0.5
    plan : Validation or scikit-learn splitter, optional
        By default, ``task.validation``. Only its first repeat is used.
    columns : list of str, optional
        By default all but identifiers and free text, including those that the model does not see.

    Returns
    -------
    DataFrame
        "column", "group", "rows" and "positives"; then "recall", "precision" and "false_positive_rate", each also
        with "_low" and "_high" for a 95% interval.
    """
    rows, cells = _cells(task, recipe or Recipe(), resolve_plan(task, plan).once, threshold)
    tables = []
    for column in columns or breakdown_columns(task):
        codes, names = _groups(task.frame[column].iloc[rows])
        tp, fp, fn, tn = np.bincount(4 * codes + cells, minlength=4 * len(names)).reshape(-1, 4).T
        table = {"column": column, "group": names, "rows": Counts(tp, fp, fn, tn, 0).rows, "positives": tp + fn}
        table |= _with_interval("recall", tp, fn) | _with_interval("precision", tp, fp, task.odds_factor)
        tables.append(pd.DataFrame(table | _with_interval("false_positive_rate", fp, tn)))
    return pd.concat(tables).query("rows > 0").reset_index(drop=True) if tables else pd.DataFrame()


@dataclass(frozen=True)
class Subgroup:
    column: str
    group: str
    found: int
    positives: int
    searched: int


def _candidates(task: Task, positives: Array) -> Iterator[tuple[str, str, Array]]:
    """Each level, and each side of each cut, as a mask over the positive rows."""
    for column in breakdown_columns(task):
        if _is_binned(values := task.frame[column].iloc[positives]):
            for cut in _cuts(values, 10):
                yield column, f"under {_text(cut)}", (values < cut).to_numpy()
                yield column, f"{_text(cut)} or more", (values >= cut).to_numpy()
            yield column, MISSING, values.isna().to_numpy()
        else:
            codes, names = _groups(values)
            yield from ((column, name, codes == code) for code, name in enumerate(names) if name != OTHER)


@results
def worst_subgroup(task: Task, recipe: Recipe, plan: Validation, threshold: float) -> Subgroup | None:
    """The sizeable subgroup with the lowest recall, among those whose shortfall is beyond luck.

    That is by Fisher's exact test against the other positives, with Bonferroni's allowance for the search.
    """
    rows, cells = _cells(task, recipe, plan.once, threshold)
    is_found = cells[cells % 2 == 0] == 0
    least = max(FEWEST_POSITIVES, SMALLEST_SHARE * len(is_found))
    each = [(*it[:2], is_found[it[2]].sum(), it[2].sum()) for it in _candidates(task, rows[cells % 2 == 0])]
    each = [it for it in each if it[0] != recipe.score_column]  # Its own low side is missed by definition.
    table = pd.DataFrame(each, columns=["column", "group", "found", "positives"])
    if (table := table[table["positives"].between(least, len(is_found) - least)]).empty:
        return None
    chances = hypergeom.cdf(table["found"], len(is_found), is_found.sum(), table["positives"])
    if (real := table[chances < ALPHA / len(table)]).empty:
        return None
    column, group, found, positives = real.iloc[
        betaincinv(real["found"] + 0.5, real["positives"] - real["found"] + 0.5, 0.975).argmin()
    ]
    return Subgroup(column, group, int(found), int(positives), len(table))
