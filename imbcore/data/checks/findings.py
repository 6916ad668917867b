"""What the checks found, each with a plain explanation."""

from collections.abc import Mapping
from dataclasses import dataclass

from imbcore.data.target import USABLE_ROWS
from imbcore.values import Label
from imbcore.wording import counted, listed, percent

FEW_POSITIVES = 50
# The findings that leave a column out by default, and why, in a few words.
LEFT_OUT = {
    "identifier": "an identifier",
    "group": "the key of related rows",
    "leak": "gives the target away",
    "constant": "one value throughout",
}


@dataclass(frozen=True)
class Finding:
    """Something in the table that the user should know. `code` is stable; `message` is plain text.

    A finding `is_question` where the data cannot settle it, and the answer that cannot flatter was taken.
    """

    code: str
    columns: tuple[str, ...]
    message: str

    @property
    def is_question(self) -> bool:
        return self.code in ("target_guess", "odd_labels", "leak", "group", "time", "oversampled")


def class_findings(counts: Mapping[Label, int], positive: Label, positive_name: str) -> list[Finding]:
    """Classes with too few rows to measure well."""
    found = []
    if counts[positive] < FEW_POSITIVES:
        message = (
            f"Only {counted(counts[positive], 'row')} of {positive_name}: each one moves recall by "
            f"{percent(1 / counts[positive])}. Repeat the validation, and distrust small differences."
        )
        found.append(Finding("few_positives", (), message))
    if len(counts) > 2 and (small := [label for label, rows in counts.items() if rows < USABLE_ROWS]):
        message = (
            f"{listed(small)}: fewer than {USABLE_ROWS} rows, too few to appear in every fold, so their "
            "per-class metrics mean little. One class against the rest avoids this."
        )
        found.append(Finding("small_classes", (), message))
    return found
