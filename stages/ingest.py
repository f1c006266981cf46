"""The user's file, as one record on a daily calendar."""

from pathlib import Path

from inflowcast.record.reading import read_record
from inflowcast.record.settings import DataSettings
from stages import run


def main() -> None:
    settings = DataSettings.of_project("data")
    record = read_record(settings.path, settings)
    record.save(Path("data/record/record.parquet"))
    for finding in record.findings:
        print(finding)


if __name__ == "__main__":
    run(main)
