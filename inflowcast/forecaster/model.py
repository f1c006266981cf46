"""The delivered model: a blend of ONNX members, with ranges. Hindcasts and live forecasts both run this."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inflowcast.features.table import signed_root
from inflowcast.features.windows import Windows
from inflowcast.forecaster.manifest import Manifest
from inflowcast.inference import SavedModel

QUANTILES = {"q05": 0.05, "q10": 0.1, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q90": 0.9, "q95": 0.95}


@dataclass(frozen=True)
class Outlook:
    expected: np.ndarray  # (case, lead)
    traces: np.ndarray  # (case, trace, lead), equally likely

    def totals(self) -> "Outlook":
        """Sums over the horizon, trace by trace: daily quantiles do not add up."""
        return Outlook(self.expected.sum(axis=1, keepdims=True), self.traces.sum(axis=2, keepdims=True))

    def figures(self) -> dict[str, np.ndarray]:
        """The expected value and the quantiles, each as one run of (case, lead)."""
        quantiles = np.quantile(np.sort(self.traces.transpose(0, 2, 1)), list(QUANTILES.values()), axis=2)
        return {"forecast": self.expected.ravel(), **dict(zip(QUANTILES, map(np.ravel, quantiles), strict=True))}

    def table(self, issued: pd.DatetimeIndex) -> pd.DataFrame:
        return long_table(issued, self.expected.shape[1]).assign(**self.figures())


def long_table(issued: pd.DatetimeIndex, horizon: int) -> pd.DataFrame:
    days, leads = issued.repeat(horizon), np.tile(np.arange(1, horizon + 1), len(issued))
    return pd.DataFrame({"issued": days, "valid": days + leads.astype("timedelta64[D]"), "lead": leads})


def blend(flows: Iterable[np.ndarray], weights: Iterable[float]) -> np.ndarray:
    """The central forecast, as a root of flow."""
    return signed_root(np.sum([weight * member for member, weight in zip(flows, weights, strict=True)], axis=0))


@dataclass(frozen=True)
class Forecaster:
    manifest: Manifest
    onnx: dict[str, bytes]  # by member name

    @cached_property
    def _models(self) -> dict[str, SavedModel]:
        return {name: SavedModel(content) for name, content in self.onnx.items()}

    def expected(self, windows: Windows, rain: np.ndarray | None = None) -> np.ndarray:
        return self.outlook(windows, rain, with_traces=False).expected

    def outlook(
        self, windows: Windows, rain: np.ndarray | None = None, *, days_stale: int = 0, with_traces: bool = True
    ) -> Outlook:
        """`rain` is (case, lead). `days_stale` is the age of the last inflow reading on the issue day."""
        manifest, encoding = self.manifest, self.manifest.encoding
        flows = (
            encoding.decode(self._models[member.name](getattr(windows, member.reads)), windows.today)
            for member in manifest.members
        )
        centre = blend(flows, (member.weight for member in manifest.members))
        spread, errors, rise = manifest.spread.of(encoding, windows, centre), manifest.errors, np.zeros_like(centre)
        if rain is not None:
            assert manifest.rain
            errors, (centre, rise) = manifest.rain.errors, manifest.rain.apply(encoding, windows, centre, rain)
        leads = np.arange(1, centre.shape[1] + 1)
        widen = np.sqrt(1 + days_stale / leads) * np.where(windows.rainless[:, None], manifest.rainless_widening, 1)
        traces = errors.traces(centre, spread, rise, widen) if with_traces else np.empty(0)
        return Outlook(encoding.bounded(errors.expected(centre, spread, rise)), encoding.bounded(traces))
