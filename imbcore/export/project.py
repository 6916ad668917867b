"""A project file: a zip of plain data that holds a table, its settings, its final test rows and its log.

    project.json   {"format": 1, "settings": {...}, "final_rows": [...], "log": [...], "files": {role: name}}
    files/ROLE     each file's own bytes

The settings are link parameters, whose names never change their meaning.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, get_args

from imbcore.data.reading.limits import MAX_ROWS, check_file_size
from imbcore.errors import ImbcoreError
from imbcore.export.log import Event, EventKind, Log
from imbcore.memory import MB

FORMAT = 1
ROLES = ("table", "final", "to_score")
MANIFEST, LARGEST_MANIFEST, MOST_EVENTS = "project.json", 16 * MB, 10_000


@dataclass(frozen=True, eq=False)
class File:
    name: str
    contents: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.contents).hexdigest()


@dataclass(frozen=True)
class Project:
    settings: Mapping[str, str]
    final_rows: tuple[int, ...]
    log: Log
    files: Mapping[str, File]  # by role


def project_bytes(project: Project) -> bytes:
    manifest = {
        "format": FORMAT,
        "settings": project.settings,
        "final_rows": project.final_rows,
        "log": [asdict(event) for event in project.log.events],
        "files": {role: file.name for role, file in project.files.items()},
    }
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, allow_nan=False))
        for role, file in project.files.items():
            archive.writestr(f"files/{role}", file.contents)
    return out.getvalue()


def is_project(data: bytes) -> bool:
    """From the name of its first member, or from the list of members at its end."""
    return data.startswith(b"PK") and MANIFEST.encode() in data[:100] + data[-1000:]


def read_project(data: bytes) -> Project:
    check_file_size(len(data))
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))

        def read(name: str) -> bytes:
            check_file_size(size := archive.getinfo(name).file_size)
            _require(name != MANIFEST or size <= LARGEST_MANIFEST)
            return archive.open(name).read(size)

        manifest = json.loads(read(MANIFEST))
        if manifest["format"] > FORMAT:
            raise ImbcoreError("This project was saved by a later version of the app. Open it in that version.")
        settings, rows, names = manifest["settings"], manifest["final_rows"], manifest["files"]
        _require(all(type(it) is str for it in (*settings.values(), *names.values())) and names.keys() <= set(ROLES))
        _require(all(type(row) is int and 0 <= row < MAX_ROWS for row in rows) and len(manifest["log"]) <= MOST_EVENTS)
        files = {role: File(name, read(f"files/{role}")) for role, name in names.items()}
        return Project(settings, tuple(rows), Log(list(map(_event, manifest["log"]))), files)
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
    ) as error:
        raise ImbcoreError(
            "This project file is damaged. Save the project again, or upload the table itself."
        ) from error


def _event(fields: dict[str, Any]) -> Event:
    fields["counts"] = tuple(fields["counts"])
    event = Event(**fields)
    _require(event.kind in get_args(EventKind) and len(event.counts) == 5 * (event.kind == "look"))
    _require(all(type(it) is str for it in (event.text, event.settings, event.final or "")))
    _require(all(0 <= count < 1e30 for count in event.counts))
    return event


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
