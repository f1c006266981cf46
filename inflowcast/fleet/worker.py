"""One site's fit as a Dask task. Files travel as bytes both ways, so workers need no shared disk."""

import contextlib
import gc
import hashlib
import json
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from inflowcast.errors import InputError, about
from inflowcast.files import as_json
from inflowcast.fleet.sites import Site
from inflowcast.record.grid import check_file
from inflowcast.version import code_digest

SUMMARY = "site.json"
_ONE_AT_A_TIME = threading.Lock()  # a fit uses the process's folder and all the threads that it is allowed


@dataclass(frozen=True)
class Job:
    files: dict[str, bytes]  # by bare name, the record first
    settings: dict[str, Any]
    code: str

    @classmethod
    def of(cls, site: Site) -> Self:
        for path in site.files():
            with about(path):
                check_file(path)
        settings = site.settings.with_files_in(".").model_dump(mode="json")
        return cls({path.name: path.read_bytes() for path in site.files()}, settings, code_digest())

    def fingerprint(self) -> str:
        files = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return hashlib.sha256(json.dumps([files, self.settings, self.code], sort_keys=True).encode()).hexdigest()


def fit_site(job: Job) -> dict[str, bytes] | str:
    """The files that `fit` writes, by relative path; or the user's mistake that prevented them."""
    from inflowcast.fitting import fit  # the client need not import it

    if job.code != code_digest():
        return "the worker runs another version of inflowcast. Install the same one on every machine."
    with (
        _ONE_AT_A_TIME,
        tempfile.TemporaryDirectory() as inputs,
        tempfile.TemporaryDirectory() as out,
        contextlib.chdir(inputs),
    ):
        for name, content in job.files.items():
            Path(name).write_bytes(content)
        try:
            scores = fit(next(iter(job.files)), out, settings=job.settings).scores
        except InputError as error:
            return str(error)
        finally:
            gc.collect()  # figures hold cycles, and would pile up from site to site
        files = {path.relative_to(out).as_posix(): path.read_bytes() for path in Path(out).rglob("*") if path.is_file()}
    return files | {SUMMARY: as_json({"fingerprint": job.fingerprint(), "scores": scores}, decimals=4).encode()}
