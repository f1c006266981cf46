"""A live forecast, and its machine-readable forms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from inflowcast.live.levels import LevelForecast


@dataclass(frozen=True)
class Forecast:
    issued: pd.Timestamp
    age_days: int  # of the last inflow reading, today
    table: pd.DataFrame  # issued, valid, lead, forecast, q05 ... q95
    traces: np.ndarray  # (trace, lead), equally likely
    volume: dict[str, float]  # over the horizon: forecast, q05 ... q95
    levels: LevelForecast | None
    units: dict[str, str]  # by role, and for the volume
    notes: list[str]
    recent: pd.DataFrame  # the last weeks' observations

    def to_dict(self) -> dict[str, Any]:
        """What `--json` writes."""
        plain = {
            "issued": f"{self.issued:%Y-%m-%d}",
            "age_days": self.age_days,
            "units": self.units,
            "inflow": _rows(self.table),
            "volume": self.volume,
            "notes": self.notes,
        }
        if self.levels:
            tables = {"level": _rows(self.levels.level), "storage": _rows(self.levels.storage)}
            plain["reservoir"] = {key: value for key, value in vars(self.levels).items() if key != "notes"} | tables
        return plain


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype({"issued": "str", "valid": "str"}).to_dict("records")
