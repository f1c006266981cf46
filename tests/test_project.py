"""A user's own project, from a wheel in a new environment outside the checkout."""

import os
import shutil

import pytest
import yaml
from support import SAMPLE, TINY, commit, run, stages_run

from benchmarks.scratch import ROOT
from benchmarks.synthetic import river
from inflowcast.errors import InputError
from inflowcast.project.creation import create_project

NAME = "a b; touch hacked $(touch hacked).csv"
DAYS = river(900).rename(columns={"inflow": "=1+1 <script> flow (cfs)"})


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs commands with the wheel's environment first on the path."""
    home = tmp_path_factory.mktemp("home")
    run(home, "uv", "build", "--wheel", "--out-dir", ".", ROOT)
    run(home, "python", "-m", "venv", "--without-pip", "env")
    run(home, "uv", "pip", "install", "--python", "env", "--constraint", ROOT / "requirements.txt", *home.glob("*.whl"))
    yield lambda folder, *command: run(
        folder, *command, env={"PATH": f"{home / 'env/bin'}{os.pathsep}{os.environ['PATH']}"}
    )
    shutil.rmtree(home)


def test_init_train_share_append_and_go_back(installed, tmp_path):
    DAYS.head(850).to_csv(tmp_path / NAME, sep=";")
    small = [f"--set={key}={value}" for key, value in (TINY | {"models": ["ann"]}).items()]
    assert "Next: cd dam && dvc repro" in installed(tmp_path, "inflowcast", "init", "dam", "--data", NAME, *small)
    project, record = tmp_path / "dam", f"data/raw/{NAME}"
    params = yaml.safe_load((project / "params.yaml").read_text())
    assert (params["data"]["units"]["inflow"], str(params["split"]["test"])) == ("cfs", f"{DAYS.index[595]:%Y-%m-%d}")
    assert "inflowcast/" not in (project / "dvc.yaml").read_text()
    assert ".whl" in (project / "requirements.txt").read_text()

    installed(project, "dvc", "repro")
    installed(project, "dvc", "remote", "add", "--default", "shelf", tmp_path / "shelf")
    commit(project)
    installed(project, "dvc", "push")
    assert record not in run(project, "git", "ls-files").splitlines()
    assert not list(tmp_path.rglob("hacked"))
    bulletin = installed(project, "inflowcast", "forecast", record)

    clone = tmp_path / "clone"
    run(tmp_path, "git", "clone", "dam", clone)
    assert "no change" in installed(clone, "inflowcast", "review", "--check")
    installed(clone, "dvc", "pull")
    assert installed(clone, "inflowcast", "forecast", record) == bulletin

    before = {path: (clone / path).read_bytes() for path in (record, "metrics/summary.json")}
    DAYS.to_csv(clone / record, sep=";")
    installed(clone, "dvc", "add", record)
    assert "stale results" in installed(clone, "inflowcast", "review")
    stages = stages_run(installed(clone, "dvc", "repro"))
    assert "evaluate" in stages
    assert not [stage for stage in stages if stage.startswith(("train", "forecaster", "runoff"))]
    commit(clone)
    assert all((clone / path).read_bytes() != content for path, content in before.items())
    run(clone, "git", "checkout", "HEAD~1")
    installed(clone, "dvc", "checkout")
    assert all((clone / path).read_bytes() == content for path, content in before.items())


def test_init_never_overwrites(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(InputError, match="never overwrites"):
        create_project(tmp_path, SAMPLE, {})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_init_writes_nothing_for_a_record_that_cannot_be_used(tmp_path):
    river(50).to_csv(tmp_path / "short.csv")
    with pytest.raises(InputError, match="too short"):
        create_project(tmp_path / "dam", tmp_path / "short.csv", {})
    assert not (tmp_path / "dam").exists()
