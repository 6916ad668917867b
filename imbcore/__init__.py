"""Does a technique for class imbalance help, or would moving the threshold have done the same?

docs/python.md is the manual.
"""

from imbcore.data.examples import example
from imbcore.data.final import set_aside, with_final_table
from imbcore.data.reading import read_table
from imbcore.data.table import ReadOptions, Table
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.evaluation.comparison import compare
from imbcore.evaluation.cross_validation import evaluate
from imbcore.evaluation.decision import decide
from imbcore.evaluation.deployment import deploy, final_curve
from imbcore.evaluation.inspection import importance
from imbcore.evaluation.resampled_table import resample
from imbcore.evaluation.runs import Run
from imbcore.evaluation.search import search
from imbcore.evaluation.splits import splits
from imbcore.evaluation.subgroups import subgroups
from imbcore.evaluation.sweeps import learning_curve, sweep
from imbcore.export.model import export_model
from imbcore.export.report import report
from imbcore.export.script import script
from imbcore.figures import results as _charts  # noqa: F401  These two register how results show themselves.
from imbcore.summaries import comparisons as _sentences  # noqa: F401
from imbcore.techniques.goals import Goal
from imbcore.techniques.models import MODELS
from imbcore.techniques.pipeline import ImbalancedClassifier
from imbcore.techniques.recipe import Recipe, make_pipeline
from imbcore.techniques.samplers import SAMPLERS
from imbcore.version import __version__

__all__ = [
    "MODELS",
    "SAMPLERS",
    "Goal",
    "ImbalancedClassifier",
    "ImbcoreError",
    "ReadOptions",
    "Recipe",
    "Run",
    "Table",
    "Task",
    "Validation",
    "__version__",
    "compare",
    "decide",
    "deploy",
    "evaluate",
    "example",
    "export_model",
    "final_curve",
    "importance",
    "learning_curve",
    "make_pipeline",
    "read_table",
    "report",
    "resample",
    "script",
    "search",
    "set_aside",
    "splits",
    "subgroups",
    "sweep",
    "with_final_table",
]
