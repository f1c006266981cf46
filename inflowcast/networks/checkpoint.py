"""Where a network's training stands: all that is needed to go on exactly."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Checkpoint:
    weights: list[np.ndarray]
    moments: list[np.ndarray]  # the optimiser's
    losses: np.ndarray  # (epoch, 2): training and validation; the latter is NaN where it was not measured

    @property
    def epochs(self) -> int:
        return len(self.losses)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, *self.weights, *self.moments, losses=self.losses, weight_count=len(self.weights))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            arrays = [stored[name] for name in stored.files if name.startswith("arr_")]
            count = int(stored["weight_count"])
            return cls(arrays[:count], arrays[count:], stored["losses"])
