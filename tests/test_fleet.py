"""A fleet on a real Dask scheduler and worker processes, on loopback."""

import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pandas as pd
import pytest
from distributed import Client
from support import QUICK, run

import inflowcast
from benchmarks.scratch import ENVIRONMENT
from benchmarks.synthetic import river
from inflowcast.fleet.running import fit_fleet
from inflowcast.fleet.sites import find_sites, unclaimed_settings

SITES = ["=1+1", "<b>north", "south"]


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Three sites and a bad record, fitted while one of two workers is killed."""
    home = tmp_path_factory.mktemp("fleet")
    for name in ("records", "elsewhere"):
        (home / name).mkdir()
    for seed, site in enumerate(SITES):
        river(600, seed).to_csv(home / f"records/{site}.csv")
    river(600, 2)[["inflow"]].to_csv(home / "records/south.csv")
    river(600, 2)[["rain"]].to_csv(home / "records/gauge.csv")
    (home / "records/south.yaml").write_text("data: {weather: gauge.csv}\nfeatures: {horizon: 3}")
    river(30).to_csv(home / "records/short.csv")

    with ThreadPoolExecutor() as pool, ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            process = stack.enter_context(
                subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=home / "elsewhere")
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        card = home / "elsewhere/scheduler.json"
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        running = pool.submit(fit_fleet, home / "records", home / "out", QUICK, scheduler=address)
        wait_for(lambda: all(client.processing().values()))
        workers[0].kill()
        sites = running.result(timeout=240)
        profiling = client.run(lambda dask_worker: dask_worker.periodic_callbacks["profile"].is_running())
        assert list(profiling.values()) == [False], "the profiler can deadlock the worker"
        return home, sites


def test_every_site_survives_a_killed_worker_and_equals_a_lone_fit(fleet, tmp_path):
    home, sites = fleet
    assert sorted(sites.query("status == 'fitted'")["site"]) == sorted(SITES)
    own = {"south": {"data.weather": str(home / "records/gauge.csv"), "features.horizon": 3}}
    for site in SITES:
        alone = inflowcast.fit(home / f"records/{site}.csv", settings=QUICK | own.get(site, {}))
        pd.testing.assert_frame_equal(
            pd.read_csv(home / "out" / site / "hindcast.csv").iloc[:, 2:], alone.hindcast.iloc[:, 2:], rtol=1e-7
        )


def test_the_summary_has_the_worst_first_and_keeps_names_as_text(fleet):
    home, sites = fleet
    assert sites["site"][0] == "short"
    assert "too short" in sites["problem"][0]
    assert sites["skill_mean"][1:].is_monotonic_increasing
    assert "\n'=1+1," in (home / "out/fleet.csv").read_text()
    assert "<b>north" not in (home / "out/fleet.html").read_text()


def test_one_table_of_forecasts(fleet):
    home, _ = fleet
    shutil.copytree(home / "records", home / "feed", ignore=shutil.ignore_patterns("*.yaml"))
    output = run(home, "inflowcast", "forecast", "feed", "--model", "out", "--out", "all.csv", code=2)
    assert "short: it is not fitted" in output
    assert "gauge" not in output
    assert pd.read_csv(home / "all.csv")["site"].value_counts().to_dict() == {"'=1+1": 7, "<b>north": 7, "south": 3}


def test_an_interrupted_run_on_a_local_cluster_resumes_with_what_changed_and_is_unfinished(fleet):
    home, _ = fleet
    (home / "out/south/notes.txt").write_text("mine")
    river(600, 8).to_csv(home / "records/<b>north.csv")
    river(600, 9)[["rain"]].to_csv(home / "records/gauge.csv")
    command = ["inflowcast", "fleet", "records", "--out", "out", "--workers", "1"]
    command += [f"--set={key}={value}" for key, value in QUICK.items()]

    def written():
        return {site: (home / "out" / site / "site.json").stat().st_mtime_ns for site in SITES}

    with subprocess.Popen(command, cwd=home, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as first:
        finished = next(line for line in first.stderr if line.endswith(": fitted\n")).partition(":")[0]
        first.kill()
    before = written()
    assert "1 fitted, 2 unchanged, 1 failed." in run(home, *command, code=2)
    assert {site for site in SITES if written()[site] != before[site]} == {"<b>north", "south"} - {finished}
    assert (home / "out/south/notes.txt").read_text() == "mine"


def test_what_is_a_site(tmp_path):
    for name in ("a.csv", "b.xlsx", "B.csv", "c.csv", "rain.csv", "README.txt", "~$a.xlsx", "nort.yaml"):
        (tmp_path / name).touch()
    (tmp_path / "A.YML").write_text("seed: 5")
    (tmp_path / "c.yaml").write_text("sed: 5")
    sites, problems = find_sites(tmp_path, {"seed": 2, "data.weather": "rain.csv"})
    assert {name: site.settings.seed for name, site in sites.items()} == {"a": 5}
    assert sorted(problems) == ["B", "b", "c"]
    assert unclaimed_settings(tmp_path) == [tmp_path / "nort.yaml"]
