"""The sites in a fleet's folder: a record each, with the settings in an optional YAML file of the same name."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inflowcast.errors import InputError, about
from inflowcast.params import read_params, with_overrides
from inflowcast.record.grid import SUFFIXES
from inflowcast.settings import Settings, quick_settings


@dataclass(frozen=True)
class Site:
    record: Path
    settings: Settings  # its paths are relative to the record's folder

    def files(self) -> list[Path]:
        return [self.record, *(self.record.parent / name for name in self.settings.further_files())]


def find_sites(folder: Path, shared: Mapping[str, Any]) -> tuple[dict[str, Site], dict[str, str]]:
    """The sites by name, and why the others cannot be used. A file that a site reads as weather is no site."""
    quick_settings(shared)
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    records = [
        path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file() and path.name[0] not in ".~"
    ]
    if not records:
        raise InputError(f"{folder} holds no records. Give a folder with one {', '.join(SUFFIXES)} file a site.")
    sites, problems = {}, {}
    for record in records:
        own = next(filter(Path.is_file, (record.with_suffix(end) for end in (".yaml", ".yml"))), None)
        try:
            with about(own):
                overrides = with_overrides(shared, read_params(own) if own else {})
                sites[record] = Site(record, quick_settings(overrides | {"data.path": record.name}))
        except InputError as error:
            problems[record.stem] = str(error)
    further = {path.resolve() for site in sites.values() for path in site.files()[1:]}
    kept = [site for record, site in sites.items() if record.resolve() not in further]
    names = Counter(site.record.stem.casefold() for site in kept)
    problems |= {
        site.record.stem: "two records have this name. Rename one."
        for site in kept
        if names[site.record.stem.casefold()] > 1
    }
    return {site.record.stem: site for site in kept if site.record.stem not in problems}, problems
