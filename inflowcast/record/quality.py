"""What looks wrong in a daily record. Only the impossible is removed; a flood is never an outlier."""

import pandas as pd

from inflowcast.record.record import name_days

FLAT_DAYS = 14
NEVER_NEGATIVE = ("rain", "storage")


def without_impossible(days: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    negative = days.filter(NEVER_NEGATIVE) < 0
    findings = [
        f"Negative {role}, counted as missing: {name_days(days.index[wrong])}."
        for role, wrong in negative.items()
        if wrong.any()
    ]
    return days.mask(negative.reindex(columns=days.columns, fill_value=False)), findings


def oddities(days: pd.DataFrame) -> list[str]:
    inflow = days["inflow"].loc[days["inflow"].first_valid_index() :]
    run_lengths = inflow.groupby((inflow != inflow.shift()).cumsum()).transform("size")
    checks = {
        "Days without inflow": inflow.isna(),
        "Negative inflow, kept (a water balance gives these)": inflow < 0,
        f"Inflow unchanged for {FLAT_DAYS} days or more, kept": (run_lengths >= FLAT_DAYS) & (inflow != 0),
        **{f"Negative {role}, kept": days[role] < 0 for role in days.filter(["outflow"])},
        **{
            f"One-day spikes in {role}, kept": spikes(days[role])
            for role in days.filter(["inflow", "storage", "level"])
        },
    }
    return [
        f"{what} ({found.sum()}): {name_days(found.index[found])}." for what, found in checks.items() if found.any()
    ]


def spikes(series: pd.Series) -> pd.Series:
    """Days that leap far beyond the series' usual changes and come all the way back."""
    out, back = series.diff(), series.diff(-1)
    leap = pd.concat([out.abs(), back.abs()], axis=1).min(axis=1, skipna=False)
    return (out * back > 0) & (leap > 5 * out.abs().quantile(0.99)) & ((out - back).abs() < leap / 10)
