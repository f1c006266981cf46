"""The second paper's small rainfall-runoff network."""

from pathlib import Path

from inflowcast.networks.settings import NetworkSettings
from inflowcast.record.record import Record
from inflowcast.runoff.settings import RunoffSettings
from inflowcast.runoff.training import train_runoff
from inflowcast.split.study import Study
from stages import run


def main() -> None:
    days = Record.load(Path("data/split/before_test.parquet")).days
    periods = Study.load(Path("data/split/study.json")).periods
    model = train_runoff(days, periods, RunoffSettings.of_project("runoff"), NetworkSettings.of_project().seed)
    model.save(Path("models/runoff"))


if __name__ == "__main__":
    run(main)
