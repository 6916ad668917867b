"""What really happened to a table: what was scored, what was stopped, and each use of its final test set."""

from dataclasses import dataclass, field
from typing import Literal

from imbcore.data.task import Task
from imbcore.metrics import Counts
from imbcore.wording import counted

EventKind = Literal["tried", "stopped", "drawn", "look", "lost"]


@dataclass(frozen=True)
class Event:
    """`final` is the identity of the final test set that was in place, if any.

    A "look" has the `settings` that it was for, and its `counts`. "lost" says that earlier events are unknown.
    """

    kind: EventKind
    text: str = ""
    final: str | None = None
    settings: str = ""
    counts: tuple[float, ...] = ()

    @property
    def result(self) -> Counts:
        return Counts(*self.counts)


@dataclass
class Log:
    """Events in the order in which each first happened."""

    events: list[Event] = field(default_factory=list)

    def add(
        self, task: Task, kind: EventKind, text: str = "", settings: str = "", counts: tuple[float, ...] = ()
    ) -> None:
        final = task.final.identity if task.final else None
        if (event := Event(kind, text, final, settings, counts)) not in self.events:
            self.events.append(event)

    def texts(self, kind: EventKind) -> list[str]:
        return list(dict.fromkeys(event.text for event in self.events if event.kind == kind))

    def looks(self, task: Task) -> list[Event]:
        """Those at the task's own final test set."""
        return [it for it in self.events if it.kind == "look" and task.final and it.final == task.final.identity]

    def describe_final_test(self, task: Task) -> str:
        assert task.final is not None
        own, when = task.final.identity, "before any exploring"
        if any(it.kind == "lost" for it in self.events):
            when = "in work whose record was lost, so earlier choices may have seen its rows"
        elif task.final.rows and any(it.kind == "tried" and it.final != own for it in self.events):
            when = "after exploring began, so earlier choices may have seen its rows"
        elif not task.final.rows:
            when = "from a second file, which no choice has seen"
        looks = len(self.looks(task))
        text = f"The final test set ({task.final.source}, {counted(len(task.final.y), 'row')}) was set aside {when}."
        text += f" It has been opened {counted(looks, 'time')}." if looks else " It has not been opened."
        text += " Each further look makes it a less independent test." * (looks > 1)
        if others := {it.final for it in self.events if it.kind in ("drawn", "look") and it.final != own}:
            used = sum(it.kind == "look" and it.final in others for it in self.events)
            text += f" It replaced {counted(len(others), 'other final test set')}, with {counted(used, 'look')}."
        return text
