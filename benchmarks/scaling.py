"""Every command, Python call and stage on made-up reservoir records of 3, 15 and 150 years.

python -m benchmarks.scaling [--years N]... [--lags 7] [--no-commands]
Stages run the ANN and the LSTM for a few epochs; `fit` has its defaults.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

import inflowcast
from benchmarks.scratch import Run, copy_project, timed
from benchmarks.synthetic import UNITS, reservoir

CELLS = [f"train {model} {budget}" for model in ("ann", "lstm") for budget in ("short", "medium", "long")]
STAGES = [
    "plan",
    "ingest",
    "features",
    "split",
    *CELLS,
    "export",
    "runoff",
    "survey",
    "forecaster",
    "deliver",
    "evaluate",
    "report",
]


def measure(years: int, lags: int, commands: bool) -> dict[str, Run]:
    with tempfile.TemporaryDirectory() as name:
        data = {"data.path": "data/raw/dam.csv", "data.columns.inflow": "inflow", "data.columns.rain": "rain"}
        settings = {"data.columns.temperature": "temperature", "data.units": UNITS, "features.lags": lags}
        project = copy_project(Path(name), data | settings | {"models": ["ann", "lstm"], "epochs": [4, 4, 4]})
        record = reservoir(365 * years)
        record.to_csv(project / "data/raw/dam.csv")
        runs = {stage: timed(project, sys.executable, "-m", *f"stages.{stage}".split()) for stage in STAGES}
        if commands:
            units = [f"--set=data.units.{role}={unit}" for role, unit in UNITS.items()]
            for command in (["inspect"], ["fit", "--out", "quick", *units], ["forecast", "--rain", "5,20,0"]):
                runs[f"inflowcast {command[0]}"] = timed(project, "inflowcast", *command, "data/raw/dam.csv")
            runs["inflowcast init"] = timed(project, "inflowcast", "init", "new", "--data", "data/raw/dam.csv")
            runs["inflowcast --help"] = timed(project, "inflowcast", "--help")
            for _ in range(2):  # the second call has its imports done
                started = time.perf_counter()
                inflowcast.forecast(record, project / "quick")
                runs["forecast()"] = Run(time.perf_counter() - started, float("nan"), "")
    return {name: run for name, run in runs.items() if not name.endswith(("medium", "long"))}


def main(years: Annotated[list[int] | None, typer.Option()] = None, lags: int = 7, commands: bool = True) -> None:
    columns = {}
    for length in years or [3, 15, 150]:
        runs = measure(length, lags, commands)
        columns[f"{length} years, s"] = {name: round(run.seconds, 2) for name, run in runs.items()}
        columns[f"{length} years, MB"] = {name: round(run.megabytes, 0) for name, run in runs.items()}
    print(pd.DataFrame(columns).to_string(na_rep=""))


if __name__ == "__main__":
    typer.run(main)
