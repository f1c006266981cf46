"""Readings at any times to one value a local day."""

from typing import Literal

import pandas as pd

from inflowcast.errors import InputError
from inflowcast.record.record import name_days
from inflowcast.record.settings import DataSettings

DAY = pd.Timedelta(days=1)
CONTRADICTED = "Two different"  # how such a finding starts
Summary = Literal["mean", "sum", "last"]


def local_days(times: pd.DataFrame, settings: DataSettings) -> pd.DataFrame:
    """For each row the `instant` that tells readings apart, its `day`, and that day's `length`."""
    wall, offset = times["day"] + times["clock"], times["offset"]
    within_days = wall.nunique() > 1.5 * times["day"].nunique()
    if settings.timezone and offset.notna().all():
        zoned = (wall - offset).dt.tz_localize("UTC").dt.tz_convert(settings.timezone)
        wall, offset = zoned.dt.tz_localize(None), zoned.dt.tz_localize(None) - (wall - offset)
    elif settings.timezone and within_days:
        # When the clocks go back, the first of two equal times is the summer one.
        summer = ~wall.duplicated(keep="first" if wall.iloc[0] <= wall.iloc[-1] else "last").to_numpy()
        zoned = wall.dt.tz_localize(settings.timezone, ambiguous=summer, nonexistent="NaT")
        if zoned.isna().any():
            raise InputError(
                f"line {zoned.isna().idxmax()}: that time does not exist in {settings.timezone}. "
                "If the logger keeps standard time all year, leave data.timezone out."
            )
        offset = wall - zoned.dt.tz_convert(None)
    offset = offset.fillna(pd.Timedelta(0))
    closing = pd.to_timedelta((times["clock"] == DAY).astype(int), unit="s")  # 24:00 ends the day that it names
    if not within_days:
        day = (wall - closing).dt.normalize()
        _refuse_coarser_than_daily(day)
        return pd.DataFrame({"instant": day, "day": day, "length": DAY})
    day = (wall - closing - pd.Timedelta(hours=settings.day_starts)).dt.normalize()
    instant = wall - offset
    offsets = offset[instant.sort_values().index].groupby(day)
    length = DAY + offsets.transform("first") - offsets.transform("last")
    return pd.DataFrame({"instant": instant, "day": day, "length": length})


def _refuse_coarser_than_daily(days: pd.Series) -> None:
    steps = days.drop_duplicates().sort_values().diff().dropna().dt.days
    if len(steps) >= 3 and steps.median() > 1 and (steps == 1).mean() < 0.2:
        step = int(steps.median())
        pace = "weekly" if step == 7 else "monthly" if 28 <= step <= 31 else f"{step} days apart"
        raise InputError(f"its rows are {pace}, and daily or finer data is needed. Export daily values.")


def daily_values(values: pd.Series, when: pd.DataFrame, role: str, summary: Summary) -> tuple[pd.Series, list[str]]:
    """One value a day, and what was wrong. A day that is contradicted or incomplete has none."""
    readings = when.assign(value=values).dropna().drop_duplicates(["instant", "value"]).sort_values("instant")
    contradicted = pd.Index(readings["day"][readings["instant"].duplicated()].unique())
    readings = readings[~readings["day"].isin(contradicted)]
    findings = []
    if len(contradicted):
        findings.append(f"{CONTRADICTED} {role} values for one time, so counted as missing: {name_days(contradicted)}.")
    if when["instant"].equals(when["day"]):
        return readings.set_index("day")["value"], findings

    # Loggers get replaced, so the usual step is taken month by month.
    steps = readings["instant"].diff()
    usual = steps.groupby(readings["day"].to_numpy().astype("datetime64[M]")).transform("median")
    by_day = readings.assign(covered=usual.fillna(steps.median()).clip(upper=DAY)).groupby("day")
    slack = by_day["covered"].min() / 2
    whole = by_day["covered"].sum() + slack > by_day["length"].first()
    if not whole.all():
        findings.append(
            f"Incomplete days of {role}, counted as missing: {name_days(whole.index[~whole])}. "
            "If the clocks changed on them, set data.timezone."
        )
    return by_day["value"].agg(summary)[whole], findings
