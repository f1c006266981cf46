"""Whether two forecasts of the same days really differ in skill."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.special import stdtrit

BLOCK = 30  # days; longer than a flood and its recession
RESAMPLES = 2000
FEWEST_DAYS = 3 * BLOCK


@dataclass(frozen=True)
class Difference:
    """A change in mean skill, and the half-width of its 95% interval."""

    change: float
    margin: float

    @property
    def verdict(self) -> str:
        if abs(self.change) > self.margin:
            return "better" if self.change > 0 else "worse"
        return "no clear difference"

    def __str__(self) -> str:
        if not np.isfinite(self.margin):
            return f"{self.change:+.3f} (too few days for an interval)"
        return f"{self.change:+.3f} (95% interval {self.change - self.margin:+.3f} to {self.change + self.margin:+.3f})"


def skill_difference(
    before: np.ndarray, after: np.ndarray, persistence: np.ndarray, *, noise: float = 0.0
) -> Difference:
    """From errors of (issue day, lead), in date order, by a paired circular block bootstrap.

    The bootstrap gives the standard error, and Student's t allows for how few blocks there are. `noise` is a
    further standard deviation that more days would not shrink, such as that of retraining.
    """
    known = ~np.isnan(before + after + persistence)
    squares = np.where(known, [before**2 - after**2, persistence**2], 0).transpose(1, 0, 2)

    def change(totals: np.ndarray) -> np.ndarray:
        gain, yardstick = totals[..., 0, :], totals[..., 1, :]
        return np.divide(gain, yardstick, out=np.zeros_like(gain), where=yardstick > 0).mean(axis=-1)

    days, estimate = len(squares), float(change(squares.sum(axis=0)))
    if days < FEWEST_DAYS:
        return Difference(estimate, np.inf)
    block = max(BLOCK, round(np.sqrt(days)))
    running = np.cumsum(np.concatenate([squares, squares[:block]]), axis=0)
    blocks, count = running[block:] - running[:days], days // block
    starts = np.random.default_rng(0).integers(days, size=(count, RESAMPLES))
    error = change(reduce(np.add, (blocks[start] for start in starts))).std() * np.sqrt(count * block / (days - block))
    return Difference(estimate, float(np.hypot(stdtrit(count - 1, 0.975) * error, 1.96 * noise)))
