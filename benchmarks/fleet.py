"""Two workers against one, and the fleet's forecast: python -m benchmarks.fleet [--sites 24] [--years 5]

Linux only: it pins the lone worker to one core with taskset, and reads the workers' memory as the run goes.
"""

import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import typer

from benchmarks.scratch import timed
from benchmarks.synthetic import river


def fleet_seconds(folder: Path, out: str, cores: str) -> float:
    """Prints the largest worker's memory each time that a site has finished."""
    megabytes: dict[int, int] = {}
    with ThreadPoolExecutor() as pool:
        run = pool.submit(timed, folder, "taskset", "--cpu-list", cores, "inflowcast", "fleet", "records", "--out", out)
        while not run.done():
            time.sleep(0.5)
            if (done := len(list((folder / out).glob("[!.]*/site.json")))) not in megabytes:
                processes = (child.as_dict(["memory_info"])["memory_info"] for child in psutil.Process().children(True))
                megabytes[done] = max((memory.rss for memory in processes if memory), default=0) >> 20
    print(f"cores {cores}: {run.result().seconds:.0f} s; worker MB by sites finished: {megabytes}", flush=True)
    return run.result().seconds


def main(sites: int = 24, years: int = 5) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "records").mkdir()
        for site in range(sites):
            river(365 * years + site, seed=site).to_csv(folder / f"records/site{site}.csv")
        one, two = fleet_seconds(folder, "one", "0"), fleet_seconds(folder, "two", "0,1")
        print(f"two workers are {one / two:.2f} times as fast")
        print(f"nothing changed: {timed(folder, 'inflowcast', 'fleet', 'records', '--out', 'two').seconds:.1f} s")
        for copy in range(sites, 100):
            shutil.copy(folder / f"records/site{copy % sites}.csv", folder / f"records/site{copy}.csv")
            shutil.copytree(folder / f"two/site{copy % sites}", folder / f"two/site{copy}")
        run = timed(folder, "inflowcast", "forecast", "records", "--model", "two", "--out", "all.csv")
        print(f"forecasts for 100 sites: {run.seconds:.1f} s")


if __name__ == "__main__":
    typer.run(main)
