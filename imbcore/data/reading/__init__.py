"""Reads the file that a user has, unedited, into a tidy table.

Text and sheets become a grid of cells (`decoding`, `delimited`, `workbooks`), the table is found in the grid
(`layout`, `header`), and its columns get their types (`columns`, `numbers`, `dates`). Other formats say where the
table is and what it holds (`arff`, `orange`, `libsvm`, `statistical`, and Parquet in `containers`).
"""

from imbcore.data.reading.files import read_table

__all__ = ["read_table"]
