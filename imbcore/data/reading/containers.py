"""Archives and Parquet. Each is measured before it is unpacked."""

import base64
import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import imbcore.data.reading.limits as limits
from imbcore.errors import ImbcoreError
from imbcore.wording import listed, quoted

ZIP, XLS, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
COMPRESSORS = {rb"\x1f\x8b": gzip, rb"BZh[1-9]1AY&SY": bz2, rb"\xfd7zXZ": lzma}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".dat", ".arff", ".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip"}
TABLE_SUFFIXES |= {".dta", ".sav", ".zsav", ".sas7bdat", ".xpt", ".libsvm", ".svm", ".bz2", ".xz"}


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Libraries fail on damaged bytes in many ways, and a Rust panic is not even an Exception."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, ImbcoreError | MemoryError) or not (
            isinstance(error, Exception) or type(error).__name__ == "PanicException"
        ):
            raise
        raise ImbcoreError(
            f"This {kind} cannot be opened: it is damaged, cut short or protected by a password. "
            "Save it again, or export the table as CSV."
        ) from error


def is_ods(archive: zipfile.ZipFile) -> bool:
    return "mimetype" in archive.namelist() and b"opendocument.spreadsheet" in archive.open("mimetype").read(100)


def is_workbook(data: bytes) -> bool:
    if not data.startswith(ZIP):
        return data.startswith(XLS)
    with damage_reported("zip archive or workbook"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return "xl/workbook.xml" in archive.namelist() or is_ods(archive)


def unzip(data: bytes, notes: list[str]) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(data))
    files = [m for m in archive.infolist() if not m.is_dir() and not re.search(r"(^|/)\.[^./]", m.filename)]
    if not files:
        raise ImbcoreError("The zip archive holds no files. Put the table in it, or upload the table itself.")
    best = max(files, key=lambda m: (PurePosixPath(m.filename).suffix.lower() in TABLE_SUFFIXES, m.file_size))
    if others := [member.filename for member in files if member is not best]:
        notes.append(f"Read {quoted(best.filename)}, the largest table in the archive, not {listed(others)}.")
    limits.check_unpacked_size(best.file_size)
    return archive.open(best).read(best.file_size)


def unpack(data: bytes, notes: list[str]) -> bytes:
    """The table inside an archive, or `data` itself if it is not one."""
    for _ in range(3):
        module = next((module for magic, module in COMPRESSORS.items() if re.match(magic, data)), None)
        with damage_reported("archive"):
            if module:
                stream = module.open(io.BytesIO(data))
                # Seeking measures the stream without keeping it, and stops at its end.
                limits.check_unpacked_size(size := stream.seek(limits.MAX_UNPACKED_BYTES + 1))
                stream.seek(0)
                data = stream.read(size)
            elif data.startswith(ZIP) and not is_workbook(data):
                data = unzip(data, notes)
    return data


def declared_categories(file: pq.ParquetFile) -> set[str]:
    """Arrow restores only categories of text. Those of numbers show in what the writer noted."""
    by_pandas = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    stored = (file.metadata.metadata or {}).get(b"ARROW:schema")
    by_arrow = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored))) if stored else []
    names = {column["name"] for column in by_pandas if column["pandas_type"] == "categorical"}
    return names | {column.name for column in by_arrow if pa.types.is_dictionary(column.type)}


def read_parquet(data: bytes, notes: list[str]) -> pd.DataFrame:
    with damage_reported("Parquet file"):
        meta = pq.read_metadata(pa.BufferReader(data))
        limits.check_shape(meta.num_rows, meta.num_columns)
        stored = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
        limits.check_unpacked_size(max(stored, 8 * meta.num_rows * meta.num_columns))
        # Repeated text is stored once, so its full size shows only as it is read.
        file = pq.ParquetFile(pa.BufferReader(data))
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=2_000):
            batches.append(batch)
            size += batch.nbytes
            limits.check_unpacked_size(size)
        frame = pa.Table.from_batches(batches, file.schema_arrow).to_pandas()
        categories = declared_categories(file)
        frame = frame.astype({name: "category" for name in frame if str(name) in categories})
        if any(name is not None for name in frame.index.names):
            return frame.reset_index(allow_duplicates=True)
        if not isinstance(frame.index, pd.RangeIndex):
            notes.append("Left out the unnamed index that was saved with the table.")
        return frame
