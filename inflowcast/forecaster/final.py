"""Refit a forecaster on every day of its record, with its members, weights and scaling frozen."""

from inflowcast.features.table import feature_table
from inflowcast.forecaster.building import refit_members
from inflowcast.forecaster.model import Forecaster
from inflowcast.networks.export import export_network
from inflowcast.networks.matrix import MatrixSettings
from inflowcast.networks.settings import NetworkSettings
from inflowcast.networks.training import train_network
from inflowcast.record.record import Record
from inflowcast.reservoir.survey import Curve, Survey


def refit_on_every_day(held_out: Forecaster, record: Record, *, shards: int | None = None) -> Forecaster:
    manifest, encoding, site = held_out.manifest, held_out.manifest.encoding, held_out.manifest.site
    settings, matrix = NetworkSettings.among(site.settings), MatrixSettings.among(site.settings)
    windows = encoding.windows(feature_table(record.days, encoding.features)).complete()
    examples = {"inputs": windows.steps, "targets": encoding.encode(windows)}
    networks = {}
    for cell, epochs in matrix.cells().items():
        if cell.name in held_out.onnx:
            weights = train_network(cell.model, examples, settings, epochs, shards=shards).weights
            networks[cell.name] = export_network(cell.model, examples, settings, weights)
    if site.survey.storage and site.survey.storage.fitted:
        curve = Curve.fit(record.days, record.units) or site.survey.storage
        site = site.model_copy(update={"survey": Survey(storage=curve, spillway=site.survey.spillway)})
    return refit_members(manifest, record, networks, site, settings.seed)
