"""Fit the ranges and the blend's weights to forecasts of days that their makers did not learn from."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.optimize import nnls
from sklearn.linear_model import GammaRegressor

from inflowcast.features.table import signed_root
from inflowcast.features.windows import Windows
from inflowcast.forecaster.ranges import Errors, Spread, spread_drivers
from inflowcast.split.encoding import Encoding

FOLDS = 5
TRACES = 300
MOST_CLASSES = 6
WILDEST = 5  # sizes; no error counts for more in the expected value, or one flood would lift every forecast
TRUST = 0.3  # how far fitted weights move the blend from the prior ones; a few floods decide every fit


def blocked_folds(cases: int, horizon: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The cases to learn from and the block to forecast, far enough apart to share no target day."""
    order = np.arange(cases)
    for block in np.array_split(order, FOLDS):
        yield order[(order < block[0] - horizon) | (order > block[-1] + horizon)], block


def shrunk_weights(forecasts: list[np.ndarray], windows: Windows, prior: np.ndarray) -> np.ndarray:
    """The non-negative weights with the best mean skill, drawn most of the way back to `prior`."""
    yardstick = np.sqrt(((windows.observed - windows.today[:, None]) ** 2).sum(axis=0))
    if not yardstick.all():
        return prior
    errors = np.column_stack([((flows - windows.observed) / yardstick).ravel() for flows in forecasts])
    # The last row asks for a sum of one; the solution only needs scaling to meet it exactly.
    weights, _ = nnls(np.vstack([errors, np.ones(len(forecasts))]), np.append(np.zeros(len(errors)), 1))
    return TRUST * weights / weights.sum() + (1 - TRUST) * prior


def fit_spread(encoding: Encoding, windows: Windows, centre: np.ndarray) -> Spread:
    observed = signed_root(windows.observed)
    typical = float(np.abs(observed).mean()) or 1.0
    sizes = np.abs(observed - centre) / typical + 1e-4
    coefficients, limits = [], []
    for size, drivers in zip(sizes.T, spread_drivers(encoding, windows, centre, typical), strict=True):
        model = GammaRegressor(alpha=100 / len(size), solver="newton-cholesky", tol=1e-8).fit(drivers, size)
        logs = np.log(model.predict(drivers))
        coefficients.append([model.intercept_, *model.coef_])
        limits.append((logs.min() - 0.5, logs.max() + 0.5))
    return Spread(typical_root=typical, coefficients=coefficients, limits=limits)


def fit_errors(observed: np.ndarray, centre: np.ndarray, spread: np.ndarray, rise: np.ndarray) -> Errors:
    misses = signed_root(observed) - centre
    shares = np.array(
        [
            nnls(np.column_stack([calm, wet]) / np.sqrt(calm + wet)[:, None], np.abs(miss) / np.sqrt(calm + wet))[0]
            for miss, calm, wet in zip(misses.T, spread.T, rise.T, strict=True)
        ]
    )
    spread_share, rise_share = np.maximum(shares[:, 0], 0.01), shares[:, 1]
    size = spread_share * spread + rise_share * rise

    wildness = spread.mean(axis=1)
    classes = np.array_split(np.argsort(wildness, kind="stable"), np.clip(len(size) // 400, 1, MOST_CLASSES))
    return Errors(
        spread_share=spread_share.tolist(),
        rise_share=rise_share.tolist(),
        lift=np.minimum((misses / size) ** 2, WILDEST**2).mean(axis=0).tolist(),
        edges=[(wildness[below[-1]] + wildness[above[0]]) / 2 for below, above in pairwise(classes)],
        vectors=[representatives((misses / size)[cases], TRACES).round(4).tolist() for cases in classes],
    )


def widening(usual: np.ndarray, harder: np.ndarray) -> list[float]:
    """For each lead, the factor by which the 10-90% range of the usual errors must grow to hold 80% of the harder."""
    low, high = np.quantile(usual, [0.1, 0.9], axis=0)
    needed = np.abs(harder) / np.maximum(np.where(harder < 0, -low, high), 1e-9)
    return np.clip(np.quantile(needed, 0.8, axis=0), 1, WILDEST).tolist()


def representatives(vectors: np.ndarray, count: int) -> np.ndarray:
    """Vectors at even steps of their totals, so that the totals keep their quantiles and nothing is random."""
    by_total = np.argsort(vectors.sum(axis=1), kind="stable")
    return vectors[by_total[((np.arange(count) + 0.5) / count * len(vectors)).astype(int)]]
