"""Drive the player's best laps again, from their recordings."""

from bisect import bisect_right
from typing import NamedTuple

from sim.race.recording import Lap, Moments, blend

SEAM_SECONDS = 1.0
"""A lap seldom begins just where the last one ended. The gap is closed over this long."""


class BestLaps(NamedTuple):
    opening: Lap
    flying: Lap | None

    def of(self, index: int) -> Lap:
        """To set against this lap of a race."""
        return self.flying if index and self.flying else self.opening


def ghost_moment(best: BestLaps, length: float, time: float) -> Moments:
    laps, within = 0, time
    if time >= best.opening.seconds:
        more, within = divmod(time - best.opening.seconds, best.of(1).seconds)
        laps = 1 + int(more)
    moment, last = _at(best.of(laps), within), best.of(max(laps - 1, 0))
    if laps and within < SEAM_SECONDS:
        end, start = _at(last, last.seconds), _at(best.of(laps), 0.0)
        for axis in ("centre_x", "centre_y"):
            moment[axis] += (end[axis] - start[axis]) * (1 - within / SEAM_SECONDS)
    for field in ("station", "reached"):
        moment[field] += laps * length
    earlier = (best.of(index).moments["resets"] for index in range(laps))
    moment["resets"] += sum(r[-1] - r[0] for r in earlier) - best.of(laps).moments["resets"][0]
    moment["time"], moment["laps"], moment["lap_time"] = time, laps, last.seconds
    return moment.reshape(())


def _at(lap: Lap, time: float) -> Moments:
    times = lap.moments["time"]
    step = min(max(bisect_right(times, time), 1), len(times) - 1)
    share = (time - times[step - 1]) / (times[step] - times[step - 1])
    return blend(lap.moments[step - 1 : step], lap.moments[step : step + 1], share)
