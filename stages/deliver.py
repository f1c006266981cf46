"""The forecaster for daily use: the held-out one or, with `forecaster.final`, its refit on every day."""

from pathlib import Path

from inflowcast.forecaster.settings import ForecasterSettings
from inflowcast.forecaster.storage import load_forecaster, save_forecaster
from inflowcast.record.record import Record
from stages import run


def main() -> None:
    forecaster = load_forecaster(Path("models/held_out"))
    if ForecasterSettings.of_project("forecaster").final:
        from inflowcast.forecaster.final import refit_on_every_day  # slow to import

        forecaster = refit_on_every_day(forecaster, Record.load(Path("data/record/record.parquet")))
    save_forecaster(forecaster, Path("models/forecaster"))


if __name__ == "__main__":
    run(main)
