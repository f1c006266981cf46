"""The pipeline under real DVC, with all five architectures made tiny."""

import json
import os
import shutil
import signal
import subprocess

import pytest
import yaml
from support import SAMPLE, TINY, commit, run, stages_run

from benchmarks.scratch import ENVIRONMENT, copy_project, set_params

MODELS = ("ann", "rnn", "gru", "lstm", "bilstm")
LINES = SAMPLE.read_bytes().splitlines(keepends=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    dates = {"split.validation": "1980-03-01", "split.test": "1980-09-01"}
    project = copy_project(tmp_path_factory.mktemp("built"), TINY | dates | {"epochs": [1, 1, 1]})
    (project / "data/raw/fulda.csv").write_bytes(b"".join(LINES[:900]))
    assert len({stage for stage in stages_run(run(project, "dvc", "repro")) if "train@" in stage}) == 15
    commit(project)
    return project


@pytest.fixture
def project(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project")


def test_a_second_run_does_nothing_and_the_plots_render(project):
    assert stages_run(run(project, "dvc", "repro")) == set()
    plots = json.loads(run(project, "dvc", "plots", "diff", "HEAD", "--json"))["data"]
    assert set(plots) == {"plots/losses.csv", "plots/hydrograph.csv", "Skill"}
    assert all(plot[0]["content"]["data"]["values"] for plot in plots.values())


def test_a_report_edit_retrains_nothing(project):
    template = project / "inflowcast/report/templates/report.html"
    template.write_text(template.read_text().replace("Flow duration", "Exceedance"))
    assert stages_run(run(project, "dvc", "repro")) == {"report"}
    assert "Exceedance" in (project / "plots/report.html").read_text()


def test_a_longer_last_budget_reruns_five_cells(project):
    output = run(project, "dvc", "exp", "run", "train", "-S", "epochs=[1,1,2]")
    assert stages_run(output) == {"plan", *(f"train@{model}-budget2" for model in MODELS)}


def test_experiments_on_models_epochs_and_rate(project):
    changes = ["-S", "models=[lstm]", "-S", "epochs=2", "-S", "learning_rate=1e-5"]
    stages = stages_run(run(project, "dvc", "exp", "run", *changes))
    assert {"train@lstm-budget0", "evaluate", "report"} <= stages
    assert not stages & {"ingest", "features", "split", "runoff"}

    diff = json.loads(run(project, "dvc", "metrics", "diff", "--json"))["metrics/models.json"]["lstm.long.skill_mean"]
    assert diff["diff"] == pytest.approx(diff["new"] - diff["old"])
    report = (project / "plots/report.html").read_text()
    assert "LSTM, 2 epochs" in report
    assert "GRU, " not in report
    deps = yaml.safe_load((project / "dvc.lock").read_text())["stages"]["report"]["deps"]
    assert [dep["nfiles"] for dep in deps if dep["path"] in ("models/networks", "models/times")] == [3, 3]


def test_appended_days_train_nothing(project):
    (project / "data/raw/fulda.csv").write_bytes(b"".join(LINES[:960]))
    stages = stages_run(run(project, "dvc", "repro"))
    assert stages == {"ingest", "features", "split", "survey", "deliver", "evaluate", "report"}


def test_a_bad_parameter_stops_the_run_before_any_work(project):
    set_params(project, {"features.lag": 3})
    output = run(project, "dvc", "repro", code=255)
    assert "Did you mean `features.lags`?" in output
    assert stages_run(output) == {"plan"}


def test_a_cell_with_nothing_to_train_does_not_import_tensorflow(project):
    output = run(project, "python", "-X", "importtime", "-m", "stages.train", "gru", "long")
    assert "numpy" in output
    assert "tensorflow" not in output


def test_a_rate_change_retrains_and_an_interrupted_run_ends_like_an_unbroken_one(project, tmp_path):
    set_params(project, {"models": ["ann"], "learning_rate": 1e-3, "epochs": [1, 1, 3]})
    unbroken = shutil.copytree(project, tmp_path / "unbroken")
    cells = [f"train@ann-budget{budget}" for budget in range(3)]
    assert stages_run(run(unbroken, "dvc", "repro", "train")) == {"plan", *cells}

    options = {"env": ENVIRONMENT | {"PYTHONUNBUFFERED": "1"}, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["dvc", "repro", "train"], cwd=project, start_new_session=True, **options) as process:
        next(line for line in process.stdout if "stages.train ann long" in line)
        os.killpg(process.pid, signal.SIGKILL)
    assert stages_run(run(project, "dvc", "repro", "train")) == {cells[2]}
    weights = "models/networks/long/ann.npz"
    assert (project / weights).read_bytes() == (unbroken / weights).read_bytes()
