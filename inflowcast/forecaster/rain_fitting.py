"""Fit the response to coming rain, on the rain that really fell."""

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve, solve_triangular
from scipy.optimize import nnls

from inflowcast.features.table import signed_root
from inflowcast.features.windows import Windows, following
from inflowcast.forecaster.calibration import blocked_folds, fit_errors, representatives
from inflowcast.forecaster.rain import RainResponse, rain_terms
from inflowcast.split.encoding import Encoding

FEWEST_CASES = 100
USUAL_SAMPLES = 20
PENALTY = 30.0


def fit_rain_response(
    encoding: Encoding,
    days: pd.DataFrame,
    windows: Windows,
    centre: np.ndarray,
    spread: np.ndarray,
) -> RainResponse | None:
    """None if the record has too little rain to learn from. `centre` holds out-of-sample forecasts."""
    if "rain.now" not in encoding.names:
        return None
    horizon = encoding.features.horizon
    rain = following(days["rain"], windows.issued, horizon)
    known = ~np.isnan(rain).any(axis=1)
    if known.sum() < FEWEST_CASES or not encoding.inputs.gain[encoding.names.index("rain.now")]:
        return None
    windows = windows[known]
    centre, spread, rain = (part[known] for part in (centre, spread, rain))
    today = signed_root(windows.today)[:, None]
    change = signed_root(windows.observed) - today

    dry_fit, wet_fit, held_dry, held_rise = [], [], np.zeros_like(change), np.zeros_like(change)
    for lead, (dry, wet) in enumerate(rain_terms(encoding, windows, centre, rain)):
        terms = np.column_stack([dry, wet, change[:, lead]])
        products = terms.T @ terms
        for learn, block in blocked_folds(len(windows), horizon):
            left_out = np.delete(terms, learn, axis=0)
            on_dry, on_wet = _solve(products - left_out.T @ left_out, dry.shape[1])
            held_dry[block, lead], held_rise[block, lead] = dry[block] @ on_dry, wet[block] @ on_wet
        on_dry, on_wet = _solve(products, dry.shape[1])
        dry_fit.append(on_dry.tolist())
        wet_fit.append(on_wet.tolist())
    errors = fit_errors(windows.observed, today + held_dry + held_rise, spread, held_rise)
    return RainResponse(dry=dry_fit, wet=wet_fit, errors=errors, usual=_usual_rain(windows.issued, rain))


def _solve(products: np.ndarray, free: int) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression from the cross-products of [terms, target]; only the first `free` terms may be negative."""
    penalty = np.full(len(products) - 1, PENALTY)
    penalty[0] = 1e-6  # the intercept
    gram, target = products[:-1, :-1] + np.diag(penalty), products[:-1, -1]
    # Solve the free terms out, which leaves a plain non-negative problem in the others.
    through = solve(gram[:free, :free], np.column_stack([gram[:free, free:], target[:free]]), assume_a="pos")
    rest = np.column_stack([gram[free:, free:], target[free:]]) - gram[free:, :free] @ through
    factor = cholesky(rest[:, :-1])
    on_wet, _ = nnls(factor, solve_triangular(factor, rest[:, -1], trans="T"))
    return through[:, -1] - through[:, :-1] @ on_wet, on_wet


def _usual_rain(issued: pd.DatetimeIndex, rain: np.ndarray) -> list[list[list[float]]]:
    """For each month, spells of past rain from the driest to the wettest."""
    usual = []
    for month in range(1, 13):
        spells = rain[issued.month == month] if month in issued.month else rain
        usual.append(representatives(spells, USUAL_SAMPLES).tolist())
    return usual
