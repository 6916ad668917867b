"""The examples: generated tables, scikit-learn's tables, three case studies and a teacher's folder."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from imbcore.data import generated
from imbcore.data.reading import read_table
from imbcore.data.reading.containers import TABLE_SUFFIXES
from imbcore.data.table import Table
from imbcore.data.task import Choices, Task, make_task
from imbcore.errors import ImbcoreError
from imbcore.wording import listed

TIMEOUT_SECONDS = 10


def data_folder() -> Path | None:
    """The folder of extra tables that whoever runs the app named in IMBCORE_DATA_DIR."""
    folder = os.environ.get("IMBCORE_DATA_DIR")
    return Path(folder) if folder and Path(folder).is_dir() else None


@dataclass(frozen=True)
class RemoteFile:
    """A public file that is not ours to ship."""

    name: str
    address: str
    sha256: str
    contents: tuple[int, int, int]  # rows, columns, and the total of all numbers and text lengths

    def check(self, table: Table) -> None:
        """Refuse any table but this file's, however it was saved again."""
        total = sum(
            it.str.len().sum() if it.dtype.kind == "O" else it.sum()
            for _, it in table.frame.select_dtypes(exclude="datetime").items()
        )
        if table.frame.shape != self.contents[:2] or abs(total - self.contents[2]) > 1e-4 * self.contents[2]:
            raise ImbcoreError(
                f"It is not {self.name}, which has {self.contents[0]:,} rows and {self.contents[1]} columns: its size "
                "or its values differ. Upload that file here, or a table of your own on the Data page."
            )

    def path(self) -> Path | None:
        """Where the file already is, if anywhere."""
        folders = [data_folder(), user_cache_path("imbcore")]
        return next((f / self.name for f in folders if f and (f / self.name).is_file()), None)

    def download(self) -> None:
        import pooch

        try:
            fetch = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            pooch.retrieve(
                self.address, f"sha256:{self.sha256}", self.name, user_cache_path("imbcore"), downloader=fetch
            )
        except (OSError, ValueError) as error:
            cause = "it is not the expected file" if type(error) is ValueError else "it could not be reached"
            raise ImbcoreError(
                f"{self.name} was not downloaded: {cause}. Get it on a connected computer and upload it."
            ) from error


@dataclass(frozen=True)
class Example:
    id: str
    label: str
    about: str
    source: Callable[[], pd.DataFrame] | RemoteFile | Path
    choices: Choices = field(default_factory=Choices)
    meanings: dict[str, str] = field(default_factory=dict)

    @property
    def needs_download(self) -> bool:
        return isinstance(self.source, RemoteFile) and self.source.path() is None

    def table(self) -> Table:
        if callable(self.source):
            return Table(self.label, self.source())
        path = self.source.path() if isinstance(self.source, RemoteFile) else self.source
        if path is None:
            raise ImbcoreError(f'The example "{self.label}" must be downloaded first, on the Data page.')
        return replace(read_table(path), meanings=self.meanings)


def _shipped(loader: str, target: str, rows: dict[int, int]) -> pd.DataFrame:
    """One of scikit-learn's tables, with some classes reduced to the given number of rows."""
    from sklearn import datasets

    bunch = getattr(datasets, loader)(as_frame=True)
    frame = bunch.data.assign(**{target: [str(bunch.target_names[code]) for code in bunch.target]})
    random = np.random.default_rng(0)
    cut = [random.permutation(np.flatnonzero(bunch.target == code))[kept:] for code, kept in rows.items()]
    return frame.drop(index=np.concatenate(cut)).reset_index(drop=True)


def _on_github(name: str, repository: str, commit: str, sha256: str, contents: tuple[int, int, int]) -> RemoteFile:
    return RemoteFile(name, f"https://raw.githubusercontent.com/{repository}/{commit}/{name}", sha256, contents)


BUILT_IN = (
    Example(
        "fraud",
        "Card fraud (generated)",
        "5,000 generated card payments, 3% of them fraud, with numbers, categories and an amount.",
        generated.payments,
    ),
    Example(
        "shapes",
        "Shapes in 2-D (generated)",
        "Generated points that you can see, with sliders for their shape, overlap and prevalence.",
        generated.Shape().frame,
    ),
    Example(
        "messages",
        "Spam messages (generated)",
        "1,500 generated messages, 10% of them spam: one column of free text.",
        generated.messages,
    ),
    Example(
        "noise",
        "Pure noise (generated)",
        "2,000 generated rows with nothing to learn. Any method without leakage scores a ROC AUC near 0.5.",
        generated.noise,
    ),
    Example(
        "cancer",
        "Breast cancer",
        "Wisconsin diagnostic data (Wolberg, Street and Mangasarian), as shipped with scikit-learn, with "
        "the malignant cases reduced to 30.",
        partial(_shipped, "load_breast_cancer", "diagnosis", {0: 30}),
    ),
    Example(
        "wine",
        "Wine (three classes)",
        "Wines of three cultivars (Forina and others), as shipped with scikit-learn, reduced to 71, 30 and 12 rows.",
        partial(_shipped, "load_wine", "class", {0: 30, 2: 12}),
    ),
    Example(
        "heart",
        "Heart disease",
        "NHLBI Framingham Heart Study teaching data: heart disease within ten years. For teaching only, "
        "not for clinical or research conclusions.",
        _on_github(
            "framingham.csv",
            "GauravPadawe/Framingham-Heart-Study",
            "43cda49873de043c4f155e7cde17d6be9a196d0a",
            "2c0e57dc0361b420becf1facec0a054af06c420eae0ae2faf0fdc8591fadb018",
            (4240, 16, 2_913_184),
        ),
        meanings={"TenYearCHD = 1": "heart disease", "TenYearCHD = 0": "healthy"},
    ),
    Example(
        "sms",
        "SMS spam",
        "The SMS Spam Collection, gathered and labelled by Almeida and Gómez Hidalgo.",
        _on_github(
            "spam.csv",
            "mohitgupta-omg/Kaggle-SMS-Spam-Collection-Dataset-",
            "9823a7f115df8caa24f7b3adfcc770526fbd07e3",
            "440e6ea9fa825578abfdd7b7932ef8393d72ef86c0c33f64676705ce40b1dfc2",
            (5572, 2, 466_877),
        ),
        Choices(stop_words=True),
    ),
    Example(
        "oil",
        "Oil spill",
        "Patches of satellite radar images, 41 of them oil slicks, from Kubat, Holte and Matwin.",
        _on_github(
            "oil-spill.csv",
            "jbrownlee/Datasets",
            "d20fcb6402ae34e653d4513b00f39257bb37ed7f",
            "acd090bfa475d6247183c53683a344235136e4e9133d99259ae7fe692870c0f0",
            (937, 50, 739_360_333),
        ),
        meanings={"column 50 = 1": "oil slick", "column 50 = 0": "look-alike"},
    ),
)


def examples() -> dict[str, Example]:
    """Every example by id. A table in the data folder has the id "file:" and its name."""
    found = {entry.id: entry for entry in BUILT_IN}
    taken = {entry.source.name for entry in BUILT_IN if isinstance(entry.source, RemoteFile)}
    folder = data_folder()
    for path in sorted(folder.iterdir()) if folder else []:
        if path.is_file() and path.suffix.lower() in {*TABLE_SUFFIXES, ".txt"} and path.name not in taken:
            about = "A table provided by whoever runs this app."
            found[f"file:{path.name}"] = Example(f"file:{path.name}", path.name, about, path)
    return found


def example(name: str = "fraud") -> Task:
    """Load an example as a task.

    Parameters
    ----------
    name : str, default="fraud"
        "fraud", "shapes", "messages", "noise", "cancer" or "wine"; or, once downloaded, "heart", "sms" or "oil".

    Returns
    -------
    Task
    """
    known = examples()
    if name not in known:
        raise ImbcoreError(f'There is no example "{name}". Choose from {listed(known, 12)}.')
    return make_task(known[name].table(), known[name].choices)
