"""How often `review` gives a verdict, and when it should: python -m benchmarks.review

It fits the sample with eleven seeds, and once without rain, and puts each against the first seed to review's test.
"""

import numpy as np

import inflowcast
from benchmarks.scratch import ROOT
from inflowcast.review.comparison import SEED_NOISE
from inflowcast.scoring.difference import skill_difference


def errors(settings: dict[str, object]) -> tuple[np.ndarray, np.ndarray]:
    """The forecaster's and persistence's, (issue day, lead)."""
    hindcast = inflowcast.fit(ROOT / "data/raw/fulda.csv", settings=settings).hindcast
    forecast, observed = (hindcast[name].to_numpy().reshape(-1, 7) for name in ("forecast", "observed"))
    return (forecast - observed)[1:], observed[:-1, :1] - observed[1:]


def main() -> None:
    base, persistence = errors({})
    changes = []
    trials: list[dict[str, object]] = [{"seed": seed} for seed in range(2, 12)]
    trials.append({"data.columns.rain": None})
    for settings in trials:
        other, _ = errors(settings)
        plain, allowed = (skill_difference(base, other, persistence, noise=noise) for noise in (0, SEED_NOISE))
        print(f"{settings}: {allowed}: {allowed.verdict}; without the allowance for seeds: {plain.verdict}", flush=True)
        changes.append(allowed.change)
    print(f"Standard deviation of the difference between two seeds: {np.std([0, *changes[:-1]], ddof=1) * 2**0.5:.4f}")


if __name__ == "__main__":
    main()
