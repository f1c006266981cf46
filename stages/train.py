"""One cell of the matrix: resume the budget before it, and train up to this one."""

import gc
import json
import sys
import time
from pathlib import Path

import numpy as np

from inflowcast.networks.checkpoint import Checkpoint
from inflowcast.networks.matrix import BUDGETS, Cell, MatrixSettings
from inflowcast.networks.settings import NetworkSettings
from inflowcast.networks.training import train_network
from stages import run


def main(model: str, budget: str) -> None:
    started = time.perf_counter()
    # Keras loads these if it can, and training uses none of them: two seconds a cell.
    sys.modules.update(dict.fromkeys(["matplotlib", "pandas", "scipy.signal", "sklearn"]))  # type: ignore[arg-type]
    cell, earlier = Cell(model, budget), BUDGETS[: BUDGETS.index(budget)]
    checkpoint = train_network(
        model,
        dict(np.load(Path("data/split/examples.npz"))),
        NetworkSettings.of_project(),
        MatrixSettings.of_project().cells()[cell],
        resume=Checkpoint.load(Cell(model, earlier[-1]).checkpoint) if earlier else None,
        progress=True,
    )
    checkpoint.save(cell.checkpoint)
    cell.run_time.parent.mkdir(parents=True, exist_ok=True)
    cell.run_time.write_text(json.dumps({"seconds": round(time.perf_counter() - started, 1)}))
    gc.freeze()  # or the exit spends a second collecting TensorFlow


if __name__ == "__main__":
    run(main)
