"""The inflow outlook for one issue day, with or without assumed rain."""

import numpy as np
import pandas as pd

from inflowcast.errors import InputError
from inflowcast.forecaster.model import Forecaster, Outlook
from inflowcast.wording import brief


def inflow_outlook(forecaster: Forecaster, table: pd.DataFrame, rain: np.ndarray | None) -> tuple[Outlook, list[str]]:
    """Issued on the table's last day. `rain` is (member, day); every member's traces are pooled."""
    manifest, issued = forecaster.manifest, table.index[-1]
    windows = manifest.encoding.windows(table, table.index[-1:])
    days_stale = (issued - table["inflow"].last_valid_index()).days
    if rain is None:
        return forecaster.outlook(windows, days_stale=days_stale), []
    if not manifest.rain:
        raise InputError(
            "This forecaster learnt nothing about rain, so it cannot use --rain. Fit it on a record with daily rain."
        )

    (members, given), horizon = rain.shape, manifest.encoding.features.horizon
    notes = [_assumed(rain, manifest.units.get("rain"))]
    if rain.max() > manifest.seen["rain"][1]:
        notes.append(f"That rain lies beyond anything in training (up to {brief(manifest.seen['rain'][1])} in a day).")
    if given < horizon:
        usual = np.array(manifest.rain.usual[issued.month - 1])[:, given:]
        rain = np.hstack([rain.repeat(len(usual), axis=0), np.tile(usual, (members, 1))])
        notes.append(f"After day {given}, the rain is drawn from past years at this season.")
    each = forecaster.outlook(windows[np.zeros(len(rain), int)], rain, days_stale=days_stale)
    return Outlook(each.expected.mean(axis=0, keepdims=True), each.traces.reshape(1, -1, horizon)), notes


def _assumed(rain: np.ndarray, unit: str | None) -> str:
    in_unit, totals = f" {unit}" if unit else "", rain.sum(axis=1)
    if len(rain) == 1:
        return f"The forecast and its ranges assume that this rain falls: {', '.join(map(brief, rain[0]))}{in_unit}."
    return (
        f"The ranges pool {len(rain)} members of a rain forecast, with {brief(totals.min())} to {brief(totals.max())}"
        f"{in_unit} in all, so they carry the weather's uncertainty too."
    )
