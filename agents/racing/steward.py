"""The worker that runs races and enters their times in the records. It runs no user's code."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from agents.processes.news import Preparing
from agents.processes.worker import Channel
from agents.racing import records
from agents.racing.drivers import line_for
from agents.racing.messages import Finished, Order, Restart, RunOut, Started, Unrecorded
from agents.racing.plan import RacePlan
from agents.racing.race import Race
from sim.race.warm_up import warm_up
from tracks.errors import InputError

NEWS_STEPS = 200


class Steward:
    def __init__(self, keeps_records: bool = True) -> None:
        self._keeps_records = keeps_records

    def answer(self, message: object) -> Iterator[object]:
        match message:
            case RacePlan():
                self._plan, self._race = message, Race(message)
                yield from self._start()
            case Restart():
                yield from self._start()
            case Order():
                stepped, lapped = self._race.step(message)
                yield stepped
                yield from self._record(lapped)
            case RunOut():
                yield from self._run_out()

    def _start(self) -> Iterator[object]:
        plan, race, best, line = self._plan, self._race, None, None
        if plan.player is not None:
            line = line_for(plan.route, plan.car)
            try:
                best = records.best_laps(plan.board, plan.entrants[plan.player].name)
            except InputError as error:
                yield Unrecorded(str(error))
        race.start(best)
        yield Started(list(race.plan.entrants), race.recording, best, line)

    def _run_out(self) -> Iterator[object]:
        race, metres = self._race, self._plan.laps * self._plan.track.length
        while not race.is_over:
            stepped, lapped = race.step()
            yield from self._record(lapped)
            if len(race.recording.table) % NEWS_STEPS == 0:
                yield Preparing("Racing", float(stepped.moments["reached"].mean() / metres))
        yield Finished(race.plan, race.recording)

    def _record(self, lapped: Sequence[int]) -> Iterator[Unrecorded]:
        """As each lap ends, so that a crash can cost no more than the lap under way."""
        for car in lapped if self._keeps_records and self._plan.sets_records else ():
            try:
                records.enter_lap(self._race.plan, self._race.recording, car)
            except InputError as error:
                yield Unrecorded(str(error))


def serve(channel: Channel, keeps_records: bool) -> None:
    warm_up(lambda *news: channel.send(Preparing(*news)))
    steward = Steward(keeps_records)
    with suppress(EOFError):
        while True:
            for answer in steward.answer(channel.receive()):
                channel.send(answer)
