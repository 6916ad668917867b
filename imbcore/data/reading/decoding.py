"""From the bytes of a text file to UTF-8."""

import codecs
import re
from itertools import islice

import charset_normalizer

from imbcore.errors import ImbcoreError
from imbcore.wording import quoted

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
FORMATS = "Save the table as CSV, Excel (.xlsx, .xls), .ods, Parquet, ARFF, KEEL, Orange, LIBSVM, Stata, SAS or SPSS."
MARKUP = rb'(?i)\s*(<\?xml|<!doctype|<html|<table|%PDF-|\{\\rtf|RDA\d\n|(\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\[)'
SHOWN_WORDS = 4


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """A text file's bytes as UTF-8, and the encoding that they were in."""
    is_ascii = data.isascii()
    if not encoding:
        sample = data[: 2**16] if is_ascii else data
        found = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=1.0)
        if (best := found.best()) is None:
            raise ImbcoreError(
                f"The file is not text in a usual encoding. {FORMATS} "
                "If it is text, choose its encoding in the reading options."
            )
        encoding = best.encoding
    try:
        encoding = codecs.lookup(encoding).name
        text = data if is_ascii and encoding == "utf-8" else data.decode(encoding).encode()
    except (LookupError, ValueError) as error:
        raise ImbcoreError(
            f"The file is not in the encoding {quoted(encoding)}. Choose another in the reading options."
        ) from error
    text = text.removeprefix(codecs.BOM_UTF8)
    start = text[:4096]
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", start)) > 1 + len(start) / 100 or re.match(MARKUP, start):
        raise ImbcoreError(f"The file is not a table in a format that can be read. {FORMATS}")
    return text, encoding


def non_ascii_words(text: bytes) -> tuple[str, ...]:
    """The first few words of UTF-8 text that another encoding would have spelled differently."""
    words = dict[str, None]()
    for found in islice(re.finditer(rb"[\x80-\xff][\w\x80-\xff]*", text), 200):
        start = re.split(rb"\W", text[max(0, found.start() - 12) : found.start()])[-1]
        words[(start + found[0][:80]).decode(errors="ignore")[:20].strip()] = None
    return tuple(filter(None, words))[:SHOWN_WORDS]
