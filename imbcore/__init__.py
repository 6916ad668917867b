"""Does a remedy for class imbalance help, or would moving the threshold have done the same?

docs/python.md is the manual.
"""

from imbcore.data.examples import example
from imbcore.data.final import with_final_table
from imbcore.data.reading import read_table
from imbcore.data.table import ReadOptions, Table
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.comparison import compare
from imbcore.evaluation.decision import decide
from imbcore.evaluation.deployed import deploy, final_curve
from imbcore.evaluation.folds import Validation, set_aside, splits
from imbcore.evaluation.goals import Goal
from imbcore.evaluation.inspection import resample
from imbcore.evaluation.runs import Run, evaluate
from imbcore.evaluation.sweeps import learning_curve, sweep
from imbcore.export.report import report
from imbcore.export.script import script
from imbcore.techniques.models import MODELS
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.samplers import SAMPLERS

__version__ = "0.2.0"

__all__ = [
    "MODELS",
    "SAMPLERS",
    "Goal",
    "ImbcoreError",
    "ReadOptions",
    "Recipe",
    "Run",
    "Table",
    "Task",
    "Validation",
    "compare",
    "decide",
    "deploy",
    "evaluate",
    "example",
    "final_curve",
    "learning_curve",
    "read_table",
    "report",
    "resample",
    "script",
    "set_aside",
    "splits",
    "sweep",
    "with_final_table",
]
