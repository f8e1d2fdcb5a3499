"""The player's lap and sectors, against their best lap of the same kind."""

from agents.racing.ghost import BestLaps
from sim.race.recording import SECTORS, Lap, Recording, time_at
from sim.render.lettering import Line, Piece
from sim.render.palette import BAD, FAINT, GOOD, HERO, TEXT

NEWS_SECONDS = 3.0
"""A lap's time and sectors stay on show for so long into the next."""


class Timing:
    def __init__(self, recording: Recording, car: int, best: BestLaps | None) -> None:
        self._recording, self._car = recording, car
        self._laps: list[Lap] = [*filter(None, best or ())]
        self._earlier = len(self._laps)

    def _before(self, index: int) -> list[Lap]:
        """All that were driven before this lap of the race."""
        driven = len(self._recording.lap_seconds[self._car])
        for missing in range(len(self._laps) - self._earlier, driven):
            self._laps.append(self._recording.lap(self._car, missing))
        return self._laps[: self._earlier + index]

    @property
    def best_seconds(self) -> float | None:
        return min((lap.seconds for lap in self._before(self._recording.laps)), default=None)

    def line(self, index: int, seconds: float, clock: float) -> Line:
        """`seconds` into this lap."""
        recording, car = self._recording, self._car
        if index and seconds < NEWS_SECONDS:
            index -= 1
        laps = self._before(index)
        alike = [lap for lap in laps if lap.is_opening == (index == 0)]
        target = min(alike, key=lambda lap: lap.seconds, default=None)
        length, start = recording.route.length, recording.lap_starts(car)[index]
        reached = recording.at(clock)[0]["reached"][car] - index * length

        pieces: list[Piece] = []
        passed = passed_by_target = 0.0
        for sector in range(1, SECTORS + 1):
            pieces.append((f"S{sector} ", FAINT))
            if reached < (end := length * sector / SECTORS):
                pieces.append(("  –          ", FAINT))
                continue
            took = time_at(recording.table[:, car], index * length + end) - start - passed
            targets = target.time_at(end) - passed_by_target if target else None
            pieces += [(f"{took:5.2f} ", TEXT), _delta(took, targets), (" ", TEXT)]
            passed, passed_by_target = passed + took, passed_by_target + (targets or 0)
        if index < len(recording.lap_seconds[car]):
            took = recording.lap_seconds[car][index]
            is_best = all(took < lap.seconds for lap in laps)
            verdict = (
                ("★ best", HERO) if is_best else _delta(took, target.seconds if target else None)
            )
            return [*pieces, (" lap ", FAINT), (f"{took:.2f} ", TEXT), verdict]
        live = _delta(seconds, target.time_at(reached)) if target else ("  –   ", FAINT)
        return [*pieces, (" to best ", FAINT), live, ("  ", TEXT)]


def _delta(seconds: float, target: float | None) -> Piece:
    if target is None:
        return " " * 6, FAINT
    gap = round(seconds - max(target, 0), 2) + 0.0
    return f"{gap:+.2f}".ljust(6), BAD if gap > 0 else GOOD
