"""One forecasting case for each issue day: the days up to it, and the inflows that followed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from inflowcast.features.settings import FeatureSettings

# What each time step of a network carries. The other members read every feature of the issue day.
STEP_FEATURES = (
    "flow.now",
    "flow.change",
    "flow.above_mean_30",
    "rain.now",
    "rain.on_flow",
    "rain.mean_30",
    "temperature.now",
    "season.sin_1",
    "season.cos_1",
)


@dataclass(frozen=True)
class Windows:
    issued: pd.DatetimeIndex
    today: np.ndarray  # (case,) the inflow on the issue day
    steps: np.ndarray  # (case, lag, step feature), scaled, oldest first
    state: np.ndarray  # (case, feature), scaled
    observed: np.ndarray  # (case, lead), NaN where unknown
    rainless: np.ndarray  # (case,) whether any rain feature is unknown

    def __len__(self) -> int:
        return len(self.issued)

    def __getitem__(self, cases: np.ndarray | slice) -> Self:
        return type(self)(**{name: values[cases] for name, values in vars(self).items()})

    def complete(self) -> Self:
        """The cases whose every lead was observed."""
        return self[~np.isnan(self.observed).any(axis=1)]


def step_features(names: list[str]) -> list[str]:
    return [name for name in STEP_FEATURES if name in names]


def can_issue(table: pd.DataFrame, lags: int) -> pd.Series:
    """Days whose lags are at least half observed, with every gap short enough to be carried over."""
    known = table[["inflow", "carried"]].notna().rolling(lags).sum()
    return (known["carried"] == lags) & (2 * known["inflow"] >= lags)


def scored_days(table: pd.DataFrame, lags: int) -> pd.DatetimeIndex:
    """Issue days on which persistence, the yardstick, has a forecast too."""
    return pd.DatetimeIndex(table.index[can_issue(table, lags) & table["inflow"].notna()])


def following(series: pd.Series, issued: pd.DatetimeIndex, horizon: int) -> np.ndarray:
    """(case, lead): a daily series on the days after each issue day, NaN past its end."""
    padded = np.append(series.to_numpy(float), np.full(horizon, np.nan))
    return padded[series.index.get_indexer(issued)[:, None] + np.arange(1, horizon + 1)]


def make_windows(
    table: pd.DataFrame, scaled: pd.DataFrame, issued: pd.DatetimeIndex, settings: FeatureSettings
) -> Windows:
    rows = table.index.get_indexer(issued)
    steps = scaled[step_features(list(scaled.columns))].to_numpy(np.float32)
    return Windows(
        issued=issued,
        today=table["carried"].to_numpy()[rows],
        steps=steps[rows[:, None] + np.arange(1 - settings.lags, 1)],
        state=scaled.to_numpy(np.float32)[rows],
        observed=following(table["inflow"], issued, settings.horizon),
        rainless=table.reindex(columns=scaled.filter(like="rain.").columns).isna().any(axis=1).to_numpy()[rows],
    )
