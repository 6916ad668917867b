"""Writes techniques.md from the registries: python docs/techniques.py"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from imbcore import MODELS, SAMPLERS


def row(entry, *traits):
    options = ", ".join(f"`{option.id}={option.default}`" for option in entry.options)
    notes = [text for applies, text in (*traits, (entry.effort.quadratic >= 0.5, "quadratic time")) if applies]
    return f"| `{entry.id}` | {entry.label} | {entry.explanation} | {options} | {'; '.join(notes)} |"


def page():
    head = ["| Id | Name | What it does | Options and defaults | Notes |", "|---|---|---|---|---|"]
    samplers = [
        row(it, (it.takes_ratio, "`ratio`"), (it.takes_factor, "`grow`"), (not it.takes_text, "no free text"))
        for it in SAMPLERS.values()
    ]
    models = [
        row(
            it,
            (not it.takes_weights, "no weights"),
            (not it.gives_probabilities, "not probabilities"),
            (it.majority_only, "two classes"),
        )
        for it in MODELS.values()
    ]
    title = ["# Techniques", "", "Written by `python docs/techniques.py`. A depth of 0 means no limit.", ""]
    return "\n".join([*title, "## Samplers", "", *head, *samplers, "", "## Models", "", *head, *models, ""])


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
