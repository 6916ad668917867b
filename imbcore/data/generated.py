"""Generated tables: card payments, messages, noise and two-dimensional shapes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from imbcore.errors import ImbcoreError
from imbcore.values import Array
from imbcore.wording import listed

SHAPES = {"blobs": "Blobs", "moons": "Moons", "circles": "Circles", "clusters": "Small clusters"}


def payments(rows: int = 5000, prevalence: float = 0.03, seed: int = 7) -> pd.DataFrame:
    """Card payments whose fraud is partly predictable, so that every threshold is a trade-off."""
    random = np.random.default_rng(seed)
    merchants = {"groceries": -0.8, "fuel": 0.0, "restaurants": -0.4, "travel": 0.6, "electronics": 1.2}
    channels = {"in store": -0.6, "online": 0.7, "phone": 0.3}
    frame = pd.DataFrame(
        {
            "amount": np.round(random.lognormal(3.9, 1.0, rows), 2),
            "km_from_home": np.round(random.lognormal(2.3, 1.0, rows), 1),
            "account_age_months": np.round(random.gamma(2.5, 18, rows)).astype(int) + 1,
            "payments_last_day": random.poisson(2.2, rows),
            "device_trust": np.round(random.beta(5, 2, rows), 3),
            "merchant": random.choice(list(merchants), rows, p=[0.34, 0.18, 0.24, 0.11, 0.13]),
            "channel": random.choice(list(channels), rows, p=[0.55, 0.38, 0.07]),
            "abroad": (random.random(rows) < 0.1).astype(int),
        }
    )
    risk = (
        0.8 * np.log(frame["amount"])
        + 0.45 * np.log1p(frame["km_from_home"])
        - 0.8 * np.log(frame["account_age_months"])
        + 0.5 * frame["payments_last_day"]
        - 6 * frame["device_trust"]
        + frame["merchant"].map(merchants)
        + frame["channel"].map(channels)
        + frame["abroad"] * (0.6 + 1.4 * (frame["channel"] == "online"))
        + random.logistic(size=rows)
    )
    frame["outcome"] = np.where(risk.rank(ascending=False) <= round(prevalence * rows), "fraud", "genuine")
    return frame


def messages(rows: int = 1500, prevalence: float = 0.1, seed: int = 3) -> pd.DataFrame:
    """Short messages drawn from two overlapping vocabularies."""
    random = np.random.default_rng(seed)
    everyday = "lunch home late meeting train sorry thanks dinner weekend mum film tomorrow office shop keys"
    selling = "win prize free offer cash claim urgent voucher winner bonus discount reward selected expires"
    shared = "you your the to a now today call text please get new see for is we are at this have just reply"
    vocabularies = [words.split() for words in (everyday, selling, shared)]
    is_spam = random.permutation(rows) < round(prevalence * rows)
    texts = []
    for spam in is_spam:
        sells = 0.45 * expit(random.normal(0.9 if spam else -2.2, 1.0))
        sources = random.choice(3, random.integers(6, 16), p=[0.45 - sells, sells, 0.55])
        texts.append(" ".join(vocabularies[at][random.integers(len(vocabularies[at]))] for at in sources))
    return pd.DataFrame({"message": texts, "kind": np.where(is_spam, "spam", "normal")})


def noise(rows: int = 2000, prevalence: float = 0.1, seed: int = 0) -> pd.DataFrame:
    """Five uniform columns that have nothing to do with the class."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((rows, 5)), columns=[f"noise {n}" for n in range(1, 6)])
    frame["class"] = np.where(random.permutation(rows) < round(prevalence * rows), "rare", "common")
    return frame


@dataclass(frozen=True)
class Shape:
    """A two-dimensional table. `label_noise` is the share of rare labels swapped with common ones."""

    shape: str = "moons"
    rows: int = 1000
    prevalence: float = 0.08
    overlap: float = 0.4
    label_noise: float = 0.0

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise ImbcoreError(f'There is no shape "{self.shape}". Choose from {listed(SHAPES)}.')
        limits = {
            "rows": (100, 20_000),
            "prevalence": (0.002, 0.5),
            "overlap": (0, 1),
            "label_noise": (0, 0.5),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise ImbcoreError(f"The generator's {name} must be between {low:,} and {high:,}.")

    def frame(self, seed: int = 0) -> pd.DataFrame:
        random = np.random.default_rng(seed)
        rare = max(2, round(self.prevalence * self.rows))
        points = np.vstack(self._centres(random, self.rows - rare, rare))
        points += random.normal(0, 0.06 + 0.5 * self.overlap, points.shape)
        is_rare = np.arange(self.rows) >= self.rows - rare
        # Rows within a class are in random order, so its first and last are a random choice.
        swapped = round(self.label_noise * rare)
        is_rare[:swapped], is_rare[self.rows - swapped :] = True, False
        frame = pd.DataFrame(points.round(5), columns=["x", "y"])
        frame["class"] = np.where(is_rare, "rare", "common")
        return frame.iloc[random.permutation(self.rows)].reset_index(drop=True)

    def _centres(self, random: np.random.Generator, common: int, rare: int) -> tuple[Array, Array]:
        def arc(rows: int, turn: float) -> Array:
            angle = random.uniform(0, turn, rows)
            return np.column_stack([np.cos(angle), np.sin(angle)])

        if self.shape == "moons":
            return arc(common, np.pi), np.array([1, 0.5]) - arc(rare, np.pi)
        if self.shape == "circles":
            return 1.2 * arc(common, 2 * np.pi), 0.3 * arc(rare, 2 * np.pi)
        if self.shape == "clusters":
            spots = np.array([[-2.2, 1.6], [2.3, 1.3], [0.3, -2.4], [-2.3, -1.4]])
            return random.normal(0, 1.1, (common, 2)), spots[random.integers(4, size=rare)]
        return random.normal(0, 0.3, (common, 2)), random.normal([0.9, 0.7], 0.2, (rare, 2))
