"""The files of Stata, SPSS and SAS, read by ReadStat."""

import io
import re
from collections.abc import Mapping

import pandas as pd

import imbcore.data.reading.limits as limits
from imbcore.data.labels import as_native
from imbcore.data.reading.columns import FEW_CODES
from imbcore.data.reading.containers import damage_reported
from imbcore.errors import ImbcoreError
from imbcore.wording import quoted

# How a file starts: the program that wrote it, and pyreadstat's function for it.
SIGNATURES = {
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00": ("Stata", "read_dta"),
    rb"\$FL[23]@\(#\)": ("SPSS", "read_sav"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS transport", "read_xport"),
}


def is_statistical(data: bytes) -> bool:
    return any(re.match(signature, data) for signature in SIGNATURES)


def with_value_labels(values: pd.Series, labels: Mapping[object, str]) -> pd.Series:
    """Each code as its label. A measurement with labels for a few values, such as 99 for "refused", is no category."""
    codes = values.dropna().unique()
    labelled = values.map({code: labels.get(code) or str(as_native(code)) for code in codes})
    is_category = len(codes) <= FEW_CODES or 2 * sum(code in labels for code in codes) > len(codes)
    return labelled.astype("category" if is_category else "str")


def read_statistical(data: bytes, encoding: str | None) -> pd.DataFrame:
    """Values that the file declares as missing are missing."""
    import pyreadstat

    program, function = next(found for signature, found in SIGNATURES.items() if re.match(signature, data))
    read = getattr(pyreadstat, function)
    with damage_reported(f"{program} file"):
        try:
            meta = read(io.BytesIO(data), metadataonly=True, encoding=encoding)[1]
            row_bytes = max(1, sum(meta.variable_storage_width.values()))
            rows, columns = meta.number_rows or len(data) // row_bytes, meta.number_columns
            limits.check_room(rows, columns)
            limits.check_unpacked_size(rows * row_bytes)
            frame, meta = read(io.BytesIO(data), encoding=encoding, row_limit=limits.MAX_ROWS + 1)
        except (UnicodeError, pyreadstat.ReadstatError) as error:
            if not isinstance(error, UnicodeError) and not re.search("encoding|character set", str(error)):
                raise
            tried = quoted(encoding) if encoding else "that it declares"
            raise ImbcoreError(
                f"The text in this {program} file is not in the encoding {tried}. "
                "Choose another in the reading options."
            ) from error
        for name, labels in meta.variable_value_labels.items():
            frame[name] = with_value_labels(frame[name], labels)
    return frame
