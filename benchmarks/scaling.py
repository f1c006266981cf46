"""Every command, Python call and stage on made-up reservoir records of 3, 15 and 150 years.

python -m benchmarks.scaling [--years N]... [--lags 7] [--no-commands]
Stages run the ANN and the LSTM for a few epochs; `fit` has its defaults.
"""

import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

import inflowcast
from benchmarks.scratch import Run, copy_project, set_params, timed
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
        runs = {stage: run_stage(project, stage) for stage in STAGES}
        if commands:
            runs |= {f"inflowcast {name}": run for name, run in time_commands(project).items()}
            # In a process of its own, as each later child would count this one's memory in its peak.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                runs |= pool.submit(time_calls, record).result()
    return {name: run for name, run in runs.items() if not name.endswith(("medium", "long"))}


def run_stage(project: Path, stage: str) -> Run:
    return timed(project, sys.executable, "-m", *f"stages.{stage}".split())


def time_commands(project: Path) -> dict[str, Run]:
    timed(project, "dvc", "commit", "--force")
    timed(project, "git", "add", "--all")
    timed(project, "git", "commit", "--message", "Base")
    set_params(project, {"forecaster.networks": 0})  # something to review
    for stage in STAGES[STAGES.index("forecaster") :]:
        run_stage(project, stage)
    timed(project, "dvc", "commit", "--force")

    (project / "records").mkdir()
    record = str(shutil.copy(project / "data/raw/dam.csv", project / "records"))
    units = [f"--set=data.units.{role}={unit}" for role, unit in UNITS.items()]
    commands: list[list[str]] = [
        ["review"],
        ["inspect", record],
        ["fit", record, "--out", "quick", *units],
        ["fleet", "records", "--out", "results", *units],
        ["forecast", record, "--rain", "5,20,0"],
        ["init", "new", "--data", record],
        ["--help"],
    ]
    runs = {command[0]: timed(project, "inflowcast", *command) for command in commands}
    assert "Mean skill against" in runs["review"].output
    return runs


def time_calls(record: pd.DataFrame) -> dict[str, Run]:
    """With the imports done and the graphs traced."""
    settings = {"data.units": UNITS}
    inflowcast.forecast(record, inflowcast.fit(record.tail(400), settings=settings).forecaster)
    started = time.perf_counter()
    forecaster = inflowcast.fit(record, settings=settings).forecaster
    fitted = time.perf_counter()
    inflowcast.forecast(record, forecaster)
    seconds = {"fit()": fitted - started, "forecast()": time.perf_counter() - fitted}
    return {name: Run(value, float("nan"), "") for name, value in seconds.items()}


def main(years: Annotated[list[int] | None, typer.Option()] = None, lags: int = 7, commands: bool = True) -> None:
    columns = {}
    for length in years or [3, 15, 150]:
        runs = measure(length, lags, commands)
        columns[f"{length} years, s"] = {name: round(run.seconds, 2) for name, run in runs.items()}
        columns[f"{length} years, MB"] = {name: round(run.megabytes, 0) for name, run in runs.items()}
    print(pd.DataFrame(columns).to_string(na_rep=""))


if __name__ == "__main__":
    typer.run(main)
