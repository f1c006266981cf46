"""When each row of a table was read: from one date column, or from year, month and day, and any time column."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from inflowcast.errors import InputError
from inflowcast.record.dates import read_times
from inflowcast.record.names import DATE_PARTS, DATE_WORDS, DAY_OF_YEAR, TIME_WORDS, words
from inflowcast.record.settings import DataSettings
from inflowcast.record.table import Table

EXCEL_EPOCH = pd.Timestamp("1899-12-30")


@dataclass(frozen=True)
class Timing:
    dates: list[str]  # the columns that hold the date, or none
    clock: str | None
    order: str | None

    @classmethod
    def of(cls, table: Table, settings: DataSettings) -> Self:
        dates = _date_columns(table, settings)
        return cls(dates, _time_column(table, dates), "year-first" if len(dates) == 3 else settings.date_order)

    @property
    def columns(self) -> list[str]:
        return [*self.dates, self.clock] if self.clock else self.dates

    def times(self, rows: pd.DataFrame) -> pd.DataFrame:
        text = self._written_dates(rows)
        if self.clock:
            clock = rows[self.clock]
            if clock.str.fullmatch(r"\d+").all():
                clock = clock + ":00" if clock.str.len().max() <= 2 else clock.str.zfill(4)
            text = text.str.replace(r"[ T]\d\d?:\d\d.*", "", regex=True) + " " + clock
        return read_times(text, self.order)

    def _written_dates(self, rows: pd.DataFrame) -> pd.Series:
        match [rows[name] for name in self.dates]:
            case [year, month, day]:
                return (year + "-" + month + "-" + day).str.replace(r"\.0\b", "", regex=True)
            case [year, day]:
                written = year + " " + day
                return pd.to_datetime(written, format="%Y %j", errors="coerce").astype("str").fillna(written)
            case [text] if _serial_days(text):
                return (EXCEL_EPOCH + pd.to_timedelta(text.astype(float), unit="D").dt.round("s")).astype("str")
            case [text]:
                return text
        raise InputError(
            f"no dates were found among {', '.join(map(repr, rows))}. Each row needs a full date such as "
            "2020-01-31, or year, month and day columns; monthly and weekly data cannot be used."
        )


def _date_columns(table: Table, settings: DataSettings) -> list[str]:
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


def _time_column(table: Table, dates: list[str]) -> str | None:
    named = (name for name in table.rows if name not in dates and TIME_WORDS & set(words(name)[:1]))
    return next((name for name in named if table.rows[name].str.fullmatch(r"\d\d?(:?\d\d.{0,12})?").all()), None)


def _serial_days(cells: pd.Series) -> bool:
    """Whether these are a spreadsheet's day numbers, shown without their date format."""
    return bool(cells.str.fullmatch(r"\d{5}(\.\d+)?").all())
