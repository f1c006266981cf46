"""What a forecast has to beat. Each is fitted on the training days."""

import numpy as np
import pandas as pd

from inflowcast.features.windows import Windows
from inflowcast.split.study import Study

SEASON_DAYS = 31


def baseline_forecasts(table: pd.DataFrame, study: Study, windows: Windows) -> dict[str, np.ndarray]:
    horizon, training = windows.observed.shape[1], table.index < pd.Timestamp(study.periods.validation)
    return {
        "persistence": windows.today[:, None].repeat(horizon, axis=1),
        "climatology": _climatology(table["inflow"][training], windows.issued, horizon),
        "linear": study.encoding.bounded(_linear(table["carried"], study, windows)),
    }


def _climatology(inflow: pd.Series, issued: pd.DatetimeIndex, horizon: int) -> np.ndarray:
    """The mean inflow of the month around each day of the year."""
    by_day = inflow.groupby(inflow.index.day_of_year).agg(["sum", "count"]).reindex(range(1, 367), fill_value=0)
    around = pd.concat([by_day] * 3).rolling(SEASON_DAYS, center=True).sum().iloc[366:732]
    means = (around["sum"] / around["count"]).fillna(inflow.mean()).to_numpy()
    return np.column_stack(
        [means[(issued + pd.Timedelta(days=lead)).day_of_year - 1] for lead in range(1, horizon + 1)]
    )


def _linear(inflow: pd.Series, study: Study, windows: Windows) -> np.ndarray:
    """Least squares on the lagged inflows alone."""
    rows = inflow.index.get_indexer(windows.issued)[:, None] - np.arange(study.encoding.features.lags)
    lags = np.column_stack([np.ones(len(windows)), inflow.to_numpy()[rows]])
    learn = study.within("training", windows.issued) & ~np.isnan(windows.observed).any(axis=1)
    return lags @ np.linalg.lstsq(lags[learn], windows.observed[learn])[0]
