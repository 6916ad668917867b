"""What a sampler's factory is told, and neighbour counts that fit it."""

from dataclasses import dataclass, field
from typing import Any

from imbcore.techniques.preprocessing import FeatureLayout


@dataclass(frozen=True)
class SamplerContext:
    """Describes the rows that the sampler will get."""

    counts: dict[int, int]
    strategy: Any  # imbalanced-learn's sampling_strategy: the counts wanted, or the classes to clean
    layout: FeatureLayout
    options: dict[str, Any]
    seed: int
    by_factor: bool = False
    cut_from: list[int] = field(default_factory=list)  # the neighbour counts that were more than exist

    @property
    def shared(self) -> dict[str, Any]:
        return {"sampling_strategy": self.strategy, "random_state": self.seed}

    @property
    def fewest_growing(self) -> int:
        return min(self.counts[label] for label in self.strategy)

    def neighbours(self, option: str, available: int) -> dict[str, int]:
        """That option, cut down to the neighbours that exist."""
        if self.options[option] > available:
            self.cut_from.append(self.options[option])
        return {option: min(self.options[option], available)}

    def within_class(self, option: str = "k_neighbors") -> dict[str, int]:
        return self.neighbours(option, self.fewest_growing - 1)

    def among_all(self, option: str = "n_neighbors") -> dict[str, int]:
        return self.neighbours(option, sum(self.counts.values()) - 1)
