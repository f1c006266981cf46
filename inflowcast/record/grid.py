"""A file as a grid of text cells, whatever its format. Rows are numbered as the user's editor shows them."""

import csv
import re
import zipfile
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import charset_normalizer
import clevercsv
import pandas as pd

from inflowcast.errors import InputError

MOST_BYTES = 200_000_000
MOST_CELLS = 50_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".rdb", *WORKBOOKS, *PARQUET)
# Between spaces, a cell keeps its quotes, its month's name, and any clock time or bracketed unit after it.
_SPACED_CELL = re.compile(r'"[^"]*"|(?:\d\d? [A-Za-z]{3,9} \d{4}\b|\S+)(?:\s+(?:[(\[]|\d\d?:\d\d)\S*)*')
_SPACED_WITH_DECIMAL_COMMAS = re.compile(
    r"(?: *\d+[-/.]\d+[-/.]\d+(?: +(?:-?(?:0|[1-9]\d*),\d+|[^,\s]+))*+ *(?:\n|$))++"
)
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    delimiter: str | None = None  # None for a workbook, a Parquet file or a frame


def read_grid(source: Path | pd.DataFrame, sheet: str | None = None) -> Grid:
    if isinstance(source, pd.DataFrame):
        return _frame_grid(source)
    check_file(source)
    try:
        if source.suffix.lower() in WORKBOOKS:
            return _workbook_grid(source, sheet)
        if source.suffix.lower() in PARQUET:
            return _parquet_grid(source)
        return _text_grid(source.read_bytes())
    except InputError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(f"it cannot be read ({error}). Save it again as CSV, xlsx or Parquet.") from error


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("there is no such file. Check the path.")
    _refuse_beyond(path.stat().st_size, MOST_BYTES, "bytes")


def _refuse_beyond(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"it holds {size:,} {what}, and the limit is {limit:,}. Export one station, or daily values.")


def _plain(cells: pd.Series) -> pd.Series:
    has_wide_digits = cells.str.contains("[\uff10-\uff19]").any()
    return (cells.str.normalize("NFKC") if has_wide_digits else cells).str.strip()


def _tidy(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.astype("str").fillna("").apply(_plain)
    cells.index, cells.columns = pd.RangeIndex(1, len(cells) + 1), pd.RangeIndex(cells.shape[1])
    return cells[(cells != "").any(axis=1)]


def _frame_grid(frame: pd.DataFrame) -> Grid:
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.astype("str").set_axis(range(frame.shape[1]), axis=1)
    return Grid(_tidy(pd.concat([pd.DataFrame([[str(name) for name in frame.columns]]), cells])))


def _parquet_grid(path: Path) -> Grid:
    from pyarrow.parquet import read_metadata

    shape = read_metadata(path)
    _refuse_beyond(shape.num_rows * shape.num_columns, MOST_CELLS, "cells")
    return _frame_grid(pd.read_parquet(path))


def _workbook_grid(path: Path, sheet: str | None) -> Grid:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _refuse_beyond(sum(part.file_size for part in archive.infolist()), 5 * MOST_BYTES, "bytes unpacked")
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, engine="calamine", na_filter=False)
    longest = max(len(cells) for cells in sheets.values())
    names = [sheet] if sheet in sheets else [name for name in sheets if 4 * len(sheets[name]) >= longest]
    if len(names) > 1 or (sheet and sheet not in sheets and len(sheets) > 1):
        raise InputError(f"it has the sheets {', '.join(map(repr, sheets))}. Name one with data.sheet.")
    return Grid(_tidy(sheets[names[0]]))


def _text_grid(raw: bytes) -> Grid:
    decoded = charset_normalizer.from_bytes(raw, cp_isolation=ENCODINGS, threshold=1).best()
    lines = re.split(r"\r\n|\r|\n", str(decoded or ""))
    # The middle of the file is table, whatever stands above and below.
    filled = [line[:2000] for line in lines if re.search(r"\d", line)]
    sample = "\n".join(filled[len(filled) // 2 :][:30])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t|") if sample else None
    delimiter = dialect.delimiter if dialect and dialect.delimiter else " "
    if delimiter == "," and _SPACED_WITH_DECIMAL_COMMAS.fullmatch(sample):
        delimiter = " "
    if delimiter == " ":
        rows = [[cell.strip('"') for cell in _SPACED_CELL.findall(line)] for line in lines]
    else:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    _refuse_beyond(len(rows) * max(map(len, rows)), MOST_CELLS, "cells")
    return Grid(_tidy(pd.DataFrame(dict(enumerate(zip_longest(*rows, fillvalue=""))))), delimiter)
