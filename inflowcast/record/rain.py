"""Rain as observers write it: a letter for a trace, and often nothing at all on a dry day."""

import pandas as pd

from inflowcast.errors import InputError

FEWEST_BLANK_SPELLS = 10  # more than a broken gauge would leave


def with_zeros(cells: pd.Series, *, blank_is_dry: bool) -> pd.Series:
    return cells.mask(_traces(cells) | ((cells == "") & blank_is_dry), "0")


def refuse_blanks_that_may_be_dry(cells: pd.Series, days: pd.Series) -> None:
    """`cells` is the column as it stands in the file, and `days` its daily values."""
    blank = days.dropna().asfreq("D").isna()
    spells = (blank & ~blank.shift(fill_value=False)).sum()
    if spells >= FEWEST_BLANK_SPELLS and blank.mean() > 0.25 and (days == 0).sum() <= _traces(cells).sum():
        raise InputError(
            f"{cells.name!r} is never 0, and {blank.mean():.0%} of its days have no value. "
            "Set data.blank_rain to dry if only wet days were written down, or else to missing."
        )


def _traces(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(r"t|tr\.?|trace", case=False)
