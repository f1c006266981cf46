"""The daily water balance. Every amount is a volume in one unit, and flows are volumes a day."""

from dataclasses import dataclass

import numpy as np

from inflowcast.reservoir.survey import interpolate


@dataclass(frozen=True)
class Basin:
    """`dead` and `full` may be arrays that broadcast against the starting storage."""

    dead: np.ndarray | float = 0.0
    full: np.ndarray | float = np.inf
    # Storage above full supply, and the spill at each; without them, all of the excess spills at once.
    rating: tuple[np.ndarray, np.ndarray] | None = None


@dataclass(frozen=True)
class Routed:
    """Each is (..., day). Storage is at the day's end."""

    storage: np.ndarray
    release: np.ndarray
    spill: np.ndarray
    gain: np.ndarray  # inflow less evaporation, as far as there was water to lose


def route(
    basin: Basin, start: np.ndarray | float, inflow: np.ndarray, release: np.ndarray, evaporation: np.ndarray
) -> Routed:
    storage, days = np.asarray(start, float), []
    for day in range(inflow.shape[-1]):
        gain = np.maximum(inflow[..., day] - evaporation[..., day], -storage)
        released = np.minimum(release[..., day], np.maximum(storage + gain - basin.dead, 0))
        held = storage + gain - released
        spill = np.maximum(held - basin.full, 0)
        if basin.rating:
            # The day's spill is the rating's at the level that it leaves, which is stable for any spillway.
            surcharge, flow = basin.rating
            spill = interpolate(spill, surcharge + flow, flow)
        storage = held - spill
        days.append((storage, released, spill, gain))
    return Routed(*(np.stack(np.broadcast_arrays(*amounts), axis=-1) for amounts in zip(*days, strict=True)))
