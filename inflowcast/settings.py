"""All of params.yaml at once. Only what validates the whole file, or runs every step, imports this."""

from collections.abc import Iterable, Mapping
from typing import Any

import yaml

from inflowcast.errors import InputError
from inflowcast.features.settings import FeatureSettings
from inflowcast.networks.matrix import MatrixSettings
from inflowcast.networks.settings import NetworkSettings
from inflowcast.record.settings import DataSettings
from inflowcast.split.periods import SplitSettings


class Settings(NetworkSettings, MatrixSettings):
    data: DataSettings = DataSettings()
    features: FeatureSettings = FeatureSettings()
    split: SplitSettings = SplitSettings()


def with_overrides(params: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `params` with dotted keys set."""
    merged = dict(params)
    for key, value in overrides.items():
        head, _, rest = key.partition(".")
        inner = merged.get(head)
        merged[head] = with_overrides(inner if isinstance(inner, Mapping) else {}, {rest: value}) if rest else value
    return merged
