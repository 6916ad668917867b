"""Writes a model, a script that carries our source, and their data into the given folder."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import imbcore

task, recipe = imbcore.example("fraud"), imbcore.Recipe("smote", calibration="sigmoid")
folder = imbcore.export_model(imbcore.deploy(task, recipe), sys.argv[1])
(folder / "script.py").write_text(imbcore.script(task, recipe), encoding="utf-8")
task.frame.to_csv(folder / "data.csv", index=False)
