"""Each day's features, and the lag correlations that justify the number of lags."""

from pathlib import Path

from inflowcast.features.settings import FeatureSettings
from inflowcast.features.table import feature_table, lag_correlations
from inflowcast.record.record import Record
from stages import run

OUT = Path("data/features")


def main() -> None:
    settings = FeatureSettings.of_project("features")
    days = Record.load(Path("data/record/record.parquet")).days
    OUT.mkdir(exist_ok=True)
    feature_table(days, settings).to_parquet(OUT / "table.parquet")
    lag_correlations(days, settings.lags).round(4).to_csv(OUT / "lag_correlations.csv")


if __name__ == "__main__":
    run(main)
