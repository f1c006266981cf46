"""A fleet on a real Dask scheduler and worker processes, on loopback."""

import json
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
from benchmarks.synthetic import river
from inflowcast.fleet.running import fit_fleet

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

    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            process = stack.enter_context(
                subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=home / "elsewhere")
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        card = home / "elsewhere/scheduler.json"
        address = json.loads(wait_for(lambda: card.exists() and card.read_text().endswith("}") and card.read_text()))[
            "address"
        ]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        with ThreadPoolExecutor() as pool:
            running = pool.submit(fit_fleet, home / "records", home / "out", QUICK, scheduler=address)
            wait_for(lambda: all(client.processing().values()))
            workers[0].kill()
            return home, running.result()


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
    output = run(home, "inflowcast", "forecast", "records", "--model", "out", "--out", "all.csv", code=2)
    assert "short: " in output
    assert pd.read_csv(home / "all.csv")["site"].value_counts().to_dict() == {"'=1+1": 7, "<b>north": 7, "south": 3}


def test_a_second_run_on_a_local_cluster_fits_only_what_changed(fleet):
    home, _ = fleet
    (home / "out/south/notes.txt").write_text("mine")
    river(600, 9)[["rain"]].to_csv(home / "records/gauge.csv")
    settings = [f"--set={key}={value}" for key, value in QUICK.items()]
    output = run(home, "inflowcast", "fleet", "records", "--out", "out", "--workers", "1", *settings, code=2)
    assert "1 fitted, 2 unchanged, 1 failed." in output
    assert (home / "out/south/notes.txt").read_text() == "mine"
