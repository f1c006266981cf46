"""A live forecast as a picture."""

import pandas as pd
from matplotlib.figure import Figure

from inflowcast.live.result import Forecast
from inflowcast.report.style import INK, ORANGE, axis_label, date_axis, fan, panels


def fan_chart(forecast: Forecast) -> Figure:
    tables = {"inflow": forecast.table} | ({"level": forecast.levels.level} if forecast.levels else {})
    figure, axes = panels(len(tables), height=0.8 + 2.8 * len(tables), sharex=True)
    for panel, (role, table) in zip(axes, tables.items(), strict=True):
        if role in forecast.recent:
            panel.plot(forecast.recent[role], ".-", color=INK, lw=1, label="Observed")
        elif forecast.levels:
            panel.plot(pd.Series([forecast.levels.start_level], [forecast.issued]), "o", color=INK, label="Today")
        fan(panel, table, "Expected", inner=True)
        if role == "level" and forecast.levels and forecast.levels.threshold is not None:
            panel.axhline(forecast.levels.threshold, color=ORANGE, ls="--", label="Threshold")
        panel.set_ylabel(axis_label(role, forecast.units))
        panel.legend(frameon=False, fontsize=8)
    axes[0].set_title(f"Forecast issued on {forecast.issued:%Y-%m-%d}")
    date_axis(axes[-1])
    return figure
