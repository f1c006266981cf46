"""`inflowcast review` on real git and DVC repositories."""

import json
import re
import shutil

import pytest
import yaml
from support import TINY, commit, run

from benchmarks.scratch import ROOT, copy_project, set_params
from inflowcast.review.comment import review_changes
from inflowcast.review.comparison import harms


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The tag `empty` has no results, main has, and the branch `no-rain` has worse ones."""
    project = copy_project(tmp_path_factory.mktemp("built"), TINY | {"models": ["ann"]})
    commit(project)
    run(project, "git", "tag", "empty")
    run(project, "dvc", "repro")
    commit(project)
    run(project, "git", "switch", "--create", "no-rain")
    set_params(project, {"data.columns.rain": None})
    run(project, "dvc", "repro")
    commit(project)
    run(project, "git", "switch", "main")
    run(project, "dvc", "checkout")
    return project


@pytest.fixture
def clone(built, tmp_path):
    """A fresh clone has no cache."""
    run(tmp_path, "git", "clone", built, "clone")
    return tmp_path / "clone"


def test_no_change_in_a_fresh_clone(clone):
    assert run(clone, "inflowcast", "review", "--check").startswith("## inflowcast review: no change")


def test_removing_rain_is_worse_and_fails_the_workflow(clone, tmp_path):
    run(clone, "git", "switch", "no-rain")
    step = yaml.safe_load((ROOT / ".github/workflows/review.yml").read_text())["jobs"]["review"]["steps"][3]
    env = {"BASE": "main", "RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    run(clone, "bash", "-e", "-c", step["run"], env=env, code=1)
    comment = (tmp_path / "summary").read_text()
    assert comment.startswith("## inflowcast review: worse")
    for part in (
        "`data.columns.rain` `Prec` → `None`",
        "On validation days",
        "Floods:",
        "<details>",
        "metrics/summary.json",
    ):
        assert part in comment
    assert comment.partition("<details>")[0].count("\n") < 35
    assert review_changes(clone, "no-rain", "main").title == "better"


def test_no_metrics_on_the_base(clone):
    outcome = review_changes(clone, "empty")
    assert (outcome.title, outcome.passes) == ("no metrics on the base", True)


@pytest.mark.parametrize("path", ["metrics/summary.json", "metrics/errors.csv", "dvc.lock"])
def test_unreadable_metrics(clone, path):
    (clone / path).write_text("<<<<<<< HEAD\n")
    outcome = review_changes(clone, "main")
    assert (outcome.title, outcome.passes) == ("unreadable metrics", False)
    assert path in outcome.markdown


@pytest.mark.parametrize(
    ("path", "old", "new", "named"),
    [
        ("params.yaml", "seed: 1", "seed: 2", "seed"),
        ("data/raw/fulda.csv", ",143", ",144", "data/raw"),
        ("inflowcast/features/table.py", "MEMORY = 90", "MEMORY = 80", "inflowcast/features"),
        ("metrics/summary.json", '"skill_mean": 0.', '"skill_mean": 0.9', "metrics/summary.json"),
    ],
)
def test_stale_results(clone, path, old, new, named):
    (clone / path).write_text((clone / path).read_text().replace(old, new))
    commit(clone)
    for head in (None, "HEAD"):
        outcome = review_changes(clone, "origin/main", head)
        assert (outcome.title, outcome.passes) == ("stale results", False)
        assert f"`{named}" in outcome.markdown


@pytest.mark.parametrize(
    ("kept", "said"), [(800, "only the days that both sides tested on"), (420, "cannot be compared")]
)
def test_a_base_with_other_test_days(clone, kept, said):
    errors = clone / "metrics/errors.csv"
    errors.write_text("".join(errors.read_text().splitlines(keepends=True)[:kept]))
    commit(clone)
    assert said in review_changes(clone, "HEAD", "origin/no-rain").markdown


def test_harm_is_called_out():
    before = {"high_flow_rmse": 10, "volume_bias": 0.01, "coverage": 0.8}
    assert harms(before, before | {"coverage": 0.79}) == []
    found = harms(before, {"high_flow_rmse": 11, "volume_bias": -0.06, "coverage": 0.7})
    assert [harm.partition(":")[0] for harm in found] == ["Floods", "Volume", "Coverage"]


def test_a_queued_sweep_runs_the_code_as_it_was_queued(built, tmp_path):
    project = shutil.copytree(built, tmp_path / "project")
    run(project, "dvc", "exp", "run", "--queue", "--name", "sweep", "-S", "runoff.hidden=3,4")
    (project / "inflowcast/scoring/scores.py").write_text("raise SystemExit('the live checkout was imported')")
    run(project, "dvc", "exp", "run", "--run-all", env={"PYTHONPATH": str(project)})
    table = run(project, "dvc", "exp", "show", "--csv", "--sort-by", "metrics/summary.json:validation_skill")
    assert set(re.findall(r"sweep-\d", table)) == {"sweep-1", "sweep-2"}
    outcome = review_changes(project, "sweep-1", "sweep-2")
    assert "`runoff.hidden` `3` → `4`" in outcome.markdown
    assert "runoff.rmse" in outcome.markdown


def test_the_documented_way_through_a_lock_conflict(built, tmp_path):
    project = shutil.copytree(built, tmp_path / "project")
    set_params(project, {"runoff.hidden": 3})
    run(project, "dvc", "repro")
    commit(project)
    assert "Merge conflict in dvc.lock" in run(project, "git", "merge", "no-rain", code=1)
    run(project, "git", "checkout", "--theirs", "dvc.lock", "metrics", "plots")
    run(project, "dvc", "repro")
    commit(project)
    assert review_changes(project, "no-rain").title == "no change"
    assert "runoff" not in json.loads((project / "metrics/models.json").read_text())
