"""What a sampler's factory is told, and neighbour counts that fit it."""

from dataclasses import dataclass, field
from typing import Any

from imbcore.techniques.encoding import Layout


@dataclass(frozen=True)
class Request:
    """Describes the rows that the sampler will get. A factory may add to `notes`."""

    counts: dict[int, int]
    strategy: Any  # imbalanced-learn's sampling_strategy: the counts wanted, or the classes to clean
    layout: Layout
    options: dict[str, Any]
    seed: int
    by_factor: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def shared(self) -> dict[str, Any]:
        return {"sampling_strategy": self.strategy, "random_state": self.seed}

    @property
    def fewest_growing(self) -> int:
        return min(self.counts[label] for label in self.strategy)

    def neighbours(self, option: str, available: int) -> dict[str, int]:
        """That option, cut down to the neighbours that exist."""
        if self.options[option] > available:
            self.notes.append(
                f"The sampler used fewer than the {self.options[option]} neighbours asked for, because a "
                "class has too few rows in some training folds."
            )
        return {option: min(self.options[option], available)}

    def within_class(self, option: str = "k_neighbors") -> dict[str, int]:
        return self.neighbours(option, self.fewest_growing - 1)

    def among_all(self, option: str = "n_neighbors") -> dict[str, int]:
        return self.neighbours(option, sum(self.counts.values()) - 1)
