"""The like of Figures 2, 3, 9 and 10 of Apaydin et al. (2020)."""

import pandas as pd
from matplotlib.figure import Figure

from inflowcast.report.results import LABELS, Results
from inflowcast.report.style import BLUE, GREY, INK, ORANGE, date_axis, panels
from inflowcast.split.periods import PERIODS


def series(results: Results) -> Figure:
    days = results.record.days.filter(["inflow", "rain"])
    figure, axes = panels(days.shape[1], height=1.4 + 1.5 * days.shape[1], sharex=True)
    starts = [pd.Timestamp(getattr(results.periods, period)) for period in PERIODS]
    for panel, (role, values) in zip(axes, days.items(), strict=True):
        for period, start, end, colour in zip(PERIODS, starts, [*starts[1:], None], (GREY, ORANGE, BLUE), strict=True):
            panel.plot(values[start:end], color=colour, lw=0.7, label=f"{period.capitalize()}, from {start:%Y-%m-%d}")
        panel.set_ylabel(results.axis(role))
    date_axis(axes[-1], 12)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure


def lag_correlations(results: Results) -> Figure:
    figure, (panel,) = panels(height=2.8)
    for (role, correlations), colour in zip(results.lag_correlations.items(), (BLUE, ORANGE), strict=False):
        panel.plot(correlations, "o-", ms=4, color=colour, label=f"Earlier {role}")
    panel.axvspan(0.5, results.manifest.encoding.features.lags + 0.5, color=GREY, alpha=0.15, label="Lags used")
    panel.set(xlabel="Lag (days)", ylabel="Correlation with inflow")
    panel.locator_params(axis="x", integer=True)
    panel.legend(frameon=False)
    return figure


def networks(results: Results) -> Figure:
    """A row an architecture: its loss curves, and its best cell's day-1 forecasts as hydrograph and scatter."""
    cells, losses = results.best_of_each(), results.loss_table()
    figure, axes = panels(len(cells), 3, height=0.4 + 2.3 * len(cells), width_ratios=[1, 2, 1])
    day1 = results.scores.evaluation.predictions.query("lead == 1")
    training, test = day1.query("period == 'training'"), day1.query("period == 'test'").set_index("valid").asfreq("D")
    inflow = results.axis("inflow")
    for row, cell in enumerate(cells):
        curves, hydrograph, scatter = axes[3 * row : 3 * row + 3]
        own = losses[losses["model"] == cell.model]
        for period, colour in (("training", GREY), ("validation", ORANGE)):
            curves.plot(own["epoch"], own[period], color=colour, label=period.capitalize())
        curves.set(xlabel="Epoch", ylabel="Loss (scaled MSE)", title=LABELS.get(cell.model, cell.model))
        hydrograph.plot(test["observed"], color=INK, lw=0.7, label="Observed")
        hydrograph.plot(test[cell.name], color=BLUE, lw=0.7, label="Forecast")
        hydrograph.set(ylabel=inflow, title=f"Test days, after {results.scores.cells[cell]} epochs")
        date_axis(hydrograph, 6)
        for days, label, colour in ((training, "Training", GREY), (test, "Test", BLUE)):
            scatter.plot(days["observed"], days[cell.name], ".", ms=2, color=colour, label=label)
        scatter.axline((0, 0), slope=1, color=INK, lw=0.6)
        scatter.set(xlabel=inflow.replace("Inflow", "Observed"), ylabel=inflow.replace("Inflow", "Forecast"))
    for panel in axes[:3]:
        panel.legend(frameon=False, fontsize=8)
    return figure
