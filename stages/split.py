"""The boundaries and the scaling. Nothing written here holds a test day."""

from pathlib import Path

import numpy as np
import pandas as pd

from inflowcast.errors import about
from inflowcast.features.settings import FeatureSettings
from inflowcast.record.record import Record
from inflowcast.split.periods import SplitSettings
from inflowcast.split.study import Study
from stages import run

OUT = Path("data/split")


def main() -> None:
    table = pd.read_parquet("data/features/table.parquet")
    record = Record.load(Path("data/record/record.parquet"))
    with about(record.name):
        study = Study.design(table, FeatureSettings.of_project("features"), SplitSettings.of_project("split"))
    OUT.mkdir(exist_ok=True)
    (OUT / "study.json").write_text(study.model_dump_json())
    np.savez(OUT / "examples.npz", allow_pickle=False, **study.examples(table))
    record.before(pd.Timestamp(study.periods.test)).save(OUT / "before_test.parquet")


if __name__ == "__main__":
    run(main)
