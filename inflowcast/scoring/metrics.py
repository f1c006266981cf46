"""Scores of one series of forecasts. Pairs with a NaN are left out; an undefined score is NaN."""

from collections.abc import Mapping

import numpy as np

HIGHEST = 0.1  # the share of days that count as high flow


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else np.nan


def _mean(values: np.ndarray) -> float:
    return _ratio(values.sum(), values.size)


def point_scores(forecast: np.ndarray, observed: np.ndarray) -> dict[str, float]:
    """cc, nse, mae and rmse are equations 14 to 17 of Apaydin et al. (2020); that cc has no sign.

    kge = 1 - |(r, sd ratio, mean ratio) - 1| (Gupta et al., 2009). bias = sum(error) / sum(observed), and
    high_flow_bias and high_flow_rmse are over the tenth of days with the highest observations.
    """
    known = ~np.isnan(forecast + observed)
    forecast, observed = forecast[known], observed[known]
    if not observed.size:
        return {}
    error, high = forecast - observed, highest(observed)
    variance = observed.var() if np.ptp(observed) else 0
    r = _ratio(_mean((forecast - forecast.mean()) * (observed - observed.mean())), np.sqrt(forecast.var() * variance))
    parts = np.array([r, np.sqrt(_ratio(forecast.var(), variance)), _ratio(forecast.mean(), observed.mean())])
    return {
        "cc": abs(r),
        "nse": 1 - _ratio(_mean(error**2), variance),
        "rmse": _mean(error**2) ** 0.5,
        "mae": _mean(np.abs(error)),
        "kge": float(1 - np.sqrt(((parts - 1) ** 2).sum())),
        "bias": _ratio(error.sum(), abs(observed.sum())),
        "high_flow_bias": _ratio(error[high].sum(), abs(observed[high].sum())),
        "high_flow_rmse": _mean(error[high] ** 2) ** 0.5,
    }


def acceptability(nse: float) -> str:
    """The classes of Chiew et al., as the paper gives them."""
    if np.isnan(nse):
        return "undefined"
    return "very acceptable" if nse > 0.9 else "acceptable" if nse > 0.6 else "unacceptable"


def highest(values: np.ndarray) -> np.ndarray:
    return values >= np.quantile(values, 1 - HIGHEST)


def coverage(low: np.ndarray, high: np.ndarray, observed: np.ndarray) -> float:
    """The share of observations inside the range, ends included."""
    return _mean(((low <= observed) & (observed <= high))[~np.isnan(observed)])


def pinball(quantiles: Mapping[float, np.ndarray], observed: np.ndarray) -> float:
    """The mean over the levels q of max(q * (observed - forecast), (1 - q) * (forecast - observed))."""
    misses = {level: (observed - forecast)[~np.isnan(observed)] for level, forecast in quantiles.items()}
    return _mean(np.array([np.maximum(level * miss, (level - 1) * miss) for level, miss in misses.items()]))
