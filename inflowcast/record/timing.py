"""When each row of a table was read: from one date column, or from year, month and day, and any time column."""

import pandas as pd

from inflowcast.errors import InputError
from inflowcast.record.dates import read_times
from inflowcast.record.names import DATE_PARTS, DATE_WORDS, DAY_OF_YEAR, TIME_WORDS, words
from inflowcast.record.settings import DataSettings
from inflowcast.record.table import Table

EXCEL_EPOCH = pd.Timestamp("1899-12-30")


def date_columns(table: Table, settings: DataSettings) -> list[str]:
    """The columns that hold the date, or none."""
    if (named := settings.columns.get("date")) and (column := table.column(named)):
        return [column]
    if table.date_column:
        return [table.date_column]
    parts = [next((name for name in table.rows if "".join(words(name)) in known), "") for known in DATE_PARTS.values()]
    if all(parts):
        return parts
    if parts[0] and (day := [name for name in table.rows if "".join(words(name)) in DAY_OF_YEAR]):
        return [parts[0], day[0]]
    nameless = [name for name in table.rows if name.startswith("column ")]
    for at in range(len(nameless) - 3):
        if table.rows[nameless[at]].str.fullmatch(r"(1[6-9]|2[01])\d\d").all():
            return nameless[at : at + 3]
    serial = (name for name in table.rows if DATE_WORDS & set(words(name)) and _serial_days(table.rows[name]))
    return list(serial)[:1]


def time_column(table: Table, dates: list[str]) -> str | None:
    named = (name for name in table.rows if name not in dates and TIME_WORDS & set(words(name)[:1]))
    return next((name for name in named if table.rows[name].str.fullmatch(r"\d\d?(:?\d\d.{0,12})?").all()), None)


def row_times(table: Table, settings: DataSettings) -> pd.DataFrame:
    dates = date_columns(table, settings)
    if not dates:
        raise InputError(
            f"no dates were found among {', '.join(map(repr, table.rows))}. Each row needs a full date such as "
            "2020-01-31, or year, month and day columns; monthly and weekly data cannot be used."
        )
    text = table.rows[dates[0]]
    if len(dates) == 3:
        year, month, day = (table.rows[name].str.removesuffix(".0") for name in dates)
        return _with_clock(year + "-" + month + "-" + day, table, dates, "year-first")
    if len(dates) == 2:
        written = text + " " + table.rows[dates[1]]
        text = pd.to_datetime(written, format="%Y %j", errors="coerce").astype("str").fillna(written)
    elif _serial_days(text):
        text = (EXCEL_EPOCH + pd.to_timedelta(text.astype(float), unit="D").dt.round("s")).astype("str")
    return _with_clock(text, table, dates, settings.date_order)


def _with_clock(text: pd.Series, table: Table, dates: list[str], order: str | None) -> pd.DataFrame:
    if name := time_column(table, dates):
        clock = table.rows[name]
        if clock.str.fullmatch(r"\d+").all():
            clock = clock + ":00" if clock.str.len().max() <= 2 else clock.str.zfill(4)
        text = text.str.replace(r"[ T]\d\d?:\d\d.*", "", regex=True) + " " + clock
    return read_times(text, order)


def _serial_days(cells: pd.Series) -> bool:
    """Whether these are a spreadsheet's day numbers, shown without their date format."""
    return bool(cells.str.fullmatch(r"\d{5}(\.\d+)?").all())
