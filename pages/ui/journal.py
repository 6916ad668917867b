"""What a visitor has tried on a table, and how often they opened its final test set. The report tells both."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import streamlit as st

from imbcore import Recipe, Task
from imbcore.evaluation.decision import Decision, FinalTest, Look, look_at_final


@dataclass
class Journal:
    tried: dict[str, None] = field(default_factory=dict)
    explored_with: set[object] = field(default_factory=set)  # the final sets that were in place, or None
    compared: dict[str, list[Recipe]] = field(default_factory=dict)  # the latest comparison, by task
    looks: dict[tuple[object, ...], Look] = field(default_factory=dict)

    def note(self, task: Task, recipes: Iterable[Recipe]) -> None:
        self.tried.update(dict.fromkeys(recipe.label for recipe in recipes))
        self.explored_with.add(task.final.identity if task.final else None)

    def look(self, task: Task, decision: Decision, threshold: float) -> None:
        self.looks[_about(task, decision, threshold)] = look_at_final(task, decision, threshold)

    def final_test(self, task: Task, decision: Decision, threshold: float) -> FinalTest:
        if task.final is None:
            return FinalTest()
        seen_before = bool(self.explored_with - {task.final.identity})
        return FinalTest(tuple(self.looks.values()), seen_before, self.looks.get(_about(task, decision, threshold)))


def _about(task: Task, decision: Decision, threshold: float) -> tuple[object, ...]:
    return task.token, decision.run.recipe, decision.run.plan, decision.goal, threshold


def of(task: Task) -> Journal:
    """Kept by the table's name and size, so that uploading the file again does not wipe the record."""
    journals = st.session_state.setdefault("journals", {})
    return journals.setdefault((task.table.name, task.table.frame.shape), Journal())
