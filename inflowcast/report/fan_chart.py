"""A live forecast as a picture."""

import numpy as np
import pandas as pd
from matplotlib.dates import DateFormatter
from matplotlib.figure import Figure

from inflowcast.live.result import Forecast
from inflowcast.report.style import INK, ORANGE, axis_label, date_axis, fan, panels


def _past(forecast: Forecast, role: str) -> pd.Series:
    """The record's readings, unless the forecast starts from a level other than the record's."""
    past = forecast.recent.reindex(columns=[role])[role]
    if role == "level" and forecast.levels and not np.isclose(past.iloc[-1], forecast.levels.start_level):
        return pd.Series([forecast.levels.start_level], [forecast.issued])
    return past


def fan_chart(forecast: Forecast) -> Figure:
    tables = {"inflow": forecast.table} | ({"level": forecast.levels.level} if forecast.levels else {})
    figure, axes = panels(len(tables), height=0.8 + 2.8 * len(tables), sharex=True)
    for panel, (role, table) in zip(axes, tables.items(), strict=True):
        panel.plot(_past(forecast, role), ".-", color=INK, lw=1, label="Up to today")
        fan(panel, table, "Expected", inner=True)
        if role == "level" and forecast.levels and forecast.levels.threshold is not None:
            panel.axhline(forecast.levels.threshold, color=ORANGE, ls="--", label="Threshold")
        panel.set_ylabel(axis_label(role, forecast.units))
        panel.legend(frameon=False, fontsize=8)
    axes[0].set_title(f"Forecast issued on {forecast.issued:%Y-%m-%d}")
    date_axis(axes[-1])
    axes[-1].xaxis.set_major_formatter(DateFormatter("%d %b"))
    return figure
