import re
import subprocess

from benchmarks.scratch import ENVIRONMENT, ROOT

SAMPLE = ROOT / "data/raw/fulda.csv"
QUICK = {"epochs": 20, "units": [16, 8], "batch_size": 64, "runoff.epochs": 10}
TINY = {"epochs": 1, "units": [6, 4], "runoff.epochs": 2}
AUTHOR = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in {"NAME": "inflowcast", "EMAIL": "inflowcast@example.org"}.items()
}


def run(folder, *command, code=0, env=None):
    """Run a real command, check its exit code, and return all that it printed."""
    environment = ENVIRONMENT | AUTHOR | {"DVC_NO_ANALYTICS": "1"} | (env or {})
    done = subprocess.run(list(map(str, command)), cwd=folder, env=environment, capture_output=True, text=True)
    output = done.stdout + done.stderr
    assert done.returncode == code, output
    return output


def commit(folder, message="Change"):
    run(folder, "git", "add", "--all")
    run(folder, "git", "commit", "--message", message)


def stages_run(output):
    return set(re.findall(r"Running stage '(.*)':", output))
