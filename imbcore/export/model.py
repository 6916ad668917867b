"""A fitted model as a folder that runs by itself."""

import io
import platform
import textwrap
import zipfile
from datetime import date
from pathlib import Path

import imbcore.export.predict as predict
from imbcore.errors import ImbcoreError
from imbcore.export.bundle import PACKAGE, SHIPPED, pickled, requirements, sources
from imbcore.techniques.pipeline import ImbalancedClassifier
from imbcore.version import __version__

PREDICT = f'''\
"""Scores a file with the model in this folder. Usage: python predict.py NEW_FILE OUT.csv"""

import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    sys.path.insert(0, str(folder))
    from {SHIPPED}.export.predict import main

    main(folder)
'''
CARD = """\
# Model card

Exported from Imbalance Explorer {version} on {today}, with Python {python}.

{facts}

## Use

```sh
pip install -r requirements.txt
python predict.py NEW.csv OUT.csv
```

`OUT.csv` has your columns, then `score`, `prediction` and, for flagged rows, `reasons`. A column that is empty,
unrecognised or far outside its training range stops it; lesser drift gets a warning. From Python, in this folder:

```python
import pickle

with open("model.pkl", "rb") as file:
    model = pickle.load(file)
model.score_table("NEW.csv")  # or a DataFrame; predict and predict_proba take the same
```

`{shipped}/` is the source of the steps in the model. Opening a pickle runs code, so open only your own.

## Columns

Each is read as it was in training. A gap is filled, and an unknown level counts as none of the known ones.

{columns}

## Limits

The scores hold for rows like the training rows, at the prevalence that the model was made for. After resampling or
weighting they are not probabilities, unless they were calibrated.
"""


def _block(lines: list[str]) -> str:
    """An indented block, in which Markdown leaves a user's text alone."""
    return "\n".join(textwrap.fill(line, 110, initial_indent=" " * 4, subsequent_indent=" " * 8) for line in lines)


def model_card(model: ImbalancedClassifier, validation: str) -> str:
    classes, balance = model.classes, model.balance_
    counts = zip(classes.names, balance.before, balance.after, balance.weighted, strict=True)
    facts = [
        f"Finds: {classes.positive_name}, where the score is {model.threshold} or more",
        f"Model: {' '.join(repr(model.model).split())}",
        f"Sampler: {model.sampling.entry.label}. Calibration: {model.calibration}",
        *(f"Rows of {it}: {a:,} in training, {b:,} after resampling, {c:,.0f} weighted" for it, a, b, c in counts),
        *[f"The odds are multiplied by {model.odds_factor:.4g}, for the prevalence in use"] * (model.odds_factor != 1),
        *[f"Validation: {validation}"] * bool(validation),
    ]
    columns = []
    for column in model.schema.columns:
        form = column.format
        order = {True: "day first", False: "month first", None: "year-month-day"}[form.day_first]
        how = {"number": f'decimal mark "{form.decimal}"', "date": order}.get(form.type, form.type)
        how = "a flag" if column.is_flag else how
        if column.kind != "ignored":
            columns.append(f"{column.name}: {column.kind}, {f'{len(column.levels)} levels' if column.levels else how}")
    about = {"version": __version__, "today": date.today(), "python": platform.python_version(), "shipped": SHIPPED}
    return CARD.format(facts=_block(facts), columns=_block(columns), **about)


def model_files(model: ImbalancedClassifier, validation: str = "") -> dict[str, bytes]:
    """The folder's contents, by path."""
    if not isinstance(model, ImbalancedClassifier) or not hasattr(model, "model_"):
        raise ImbcoreError("Only a fitted model can be exported. Use deploy(), or make_pipeline() and then fit().")
    contents, modules = pickled(model)
    texts = sources(predict.__name__, *sorted(it for it in modules if it.startswith(f"{PACKAGE}."))) | {
        "predict.py": PREDICT,
        "requirements.txt": "\n".join([*requirements([*modules, *["simplemma"] * model.preprocessing.lemmatise]), ""]),
        "MODEL_CARD.md": model_card(model, validation),
    }
    return {"model.pkl": contents} | {path: text.encode() for path, text in texts.items()}


def model_zip(model: ImbalancedClassifier, validation: str = "") -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, contents in model_files(model, validation).items():
            archive.writestr(path, contents)
    return out.getvalue()


def export_model(model: ImbalancedClassifier, folder: str | Path, validation: str = "") -> Path:
    """Write a fitted model as a folder that runs without this package.

    ``python folder/predict.py NEW.csv OUT.csv`` then writes the columns "score" and "prediction".

    Parameters
    ----------
    model : ImbalancedClassifier
        From `deploy`, or from `make_pipeline` and `fit`.
    folder : str or Path
        Gets model.pkl, predict.py, requirements.txt, MODEL_CARD.md, and the source of the model's steps.
    validation : str, optional
        What the model card should say of the model's measured results.

    Returns
    -------
    Path
        The folder.
    """
    try:
        for path, contents in model_files(model, validation).items():
            (file := Path(folder, path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(contents)
    except OSError as error:
        raise ImbcoreError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from error
    return Path(folder)
