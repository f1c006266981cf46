"""What is known at the end of each day, as one row a day. No value depends on a later day.

Columns are named `group.feature`. Every feature scales with a power of its unit, or shifts with it,
so that after standardising, a record gives the same inputs in any units.
"""

import numpy as np
import pandas as pd

from inflowcast.features.settings import FeatureSettings

MEMORY = 90  # days in an exponential mean: fixed, so that a live forecast needs a known history
CARRIED = 3  # days for which the last reading stands in for a missing one


def history_days(settings: FeatureSettings) -> int:
    """How many days up to the issue day can affect a forecast."""
    return MEMORY + settings.lags + CARRIED


def signed_root(values: np.ndarray) -> np.ndarray:
    return np.sign(values) * np.sqrt(np.abs(values))


def signed_square(values: np.ndarray) -> np.ndarray:
    return values * np.abs(values)


def feature_table(days: pd.DataFrame, settings: FeatureSettings) -> pd.DataFrame:
    """The features of a daily record, beside its `inflow` as observed and as `carried` over short gaps."""
    carried = days["inflow"].ffill(limit=CARRIED)
    root = _root(carried)
    groups = {"flow": {"now": root if settings.transform == "root" else carried}}
    if "trend" in settings.extras:
        groups["flow"] |= _trend(root)
    if "rain" in settings.extras and "rain" in days:
        groups["rain"] = _rain(days["rain"], root)
    if "temperature" in settings.extras and "temperature" in days:
        groups["temperature"] = _temperature(days["temperature"].ffill(limit=CARRIED), root)
    if "season" in settings.extras:
        groups["season"] = _season(pd.DatetimeIndex(days.index))
    features = {f"{group}.{name}": column for group in groups for name, column in groups[group].items()}
    return pd.DataFrame({"inflow": days["inflow"], "carried": carried} | features)


def feature_names(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if "." in name]


def lag_correlations(days: pd.DataFrame, lags_used: int) -> pd.DataFrame:
    """The correlation of a day's inflow with the inflow and the rain of earlier days, to twice the lags used."""
    lags = pd.RangeIndex(1, 2 * lags_used + 1, name="lag")
    earlier = days.filter(["inflow", "rain"])
    with np.errstate(divide="ignore", invalid="ignore"):
        rows = [earlier.shift(lag).corrwith(days["inflow"]) for lag in lags]
    return pd.DataFrame(rows, index=lags)


def _trend(root: pd.Series) -> dict[str, pd.Series]:
    change = root.diff()
    return {
        "plain": root * root.abs(),
        "change": change,
        "change_1": change.shift(1),
        "change_2": change.shift(2),
        "rise": change.clip(lower=0),
        "unrest": _recent_mean(change.abs(), 10),
        **{f"above_mean_{span}": root - _recent_mean(root, span) for span in (3, 10, 30, 90)},
    }


def _rain(rain: pd.Series, flow_root: pd.Series) -> dict[str, pd.Series]:
    # A gauge that dies after a storm must not leave the catchment soaked for good.
    working = rain.notna().astype(float)
    means = {span: _recent_mean(rain, span).where(_recent_mean(working, span) > 0.5) for span in (3, 10, 30, 90)}
    # Rain on a wet catchment runs off; high flow and recent rain both say that it is wet.
    on_flow = rain * flow_root
    on_wet_ground = rain * _root(means[30].shift())
    today = {"now": rain, "root": _root(rain), "on_flow": on_flow, "on_wet_ground": on_wet_ground}
    return {
        **today,
        **{f"{name}_1": column.shift(1) for name, column in today.items()},
        "now_2": rain.shift(2),
        "now_3": rain.shift(3),
        **{f"mean_{span}": mean for span, mean in means.items()},
    }


def _temperature(temperature: pd.Series, flow_root: pd.Series) -> dict[str, pd.Series]:
    change = temperature.diff()
    warmth = temperature - _recent_mean(temperature, 10)
    return {
        "now": temperature,
        "change": change,
        "warmth": warmth,
        "above_mean_30": temperature - _recent_mean(temperature, 30),
        # Melt answers to a warm spell in proportion to the flow that it already feeds.
        "change_on_flow": change * flow_root,
        "warmth_on_flow": warmth * flow_root,
    }


def _season(dates: pd.DatetimeIndex) -> dict[str, pd.Series]:
    angle = 2 * np.pi * dates.day_of_year.to_numpy() / 365.25
    return {
        f"{wave.__name__}_{turns}": pd.Series(wave(turns * angle), dates)
        for turns in (1, 2)
        for wave in (np.sin, np.cos)
    }


def _root(series: pd.Series) -> pd.Series:
    return pd.Series(signed_root(series.to_numpy()), series.index)


def _recent_mean(series: pd.Series, span: int) -> pd.Series:
    """The mean of the last MEMORY days' readings, with weights that fall by 1/e every `span` days."""
    weights = np.exp(-np.arange(MEMORY) / span)
    total = pd.Series(np.convolve(series.fillna(0), weights)[: len(series)], series.index)
    return total / np.convolve(series.notna(), weights)[: len(series)]
