import sqlite3
import subprocess
import sys
from dataclasses import replace

import pytest

from agents.racing import league, records, store
from agents.racing.choices import change_preferences, load_preferences
from agents.racing.messages import Finished, Order, RunOut, Unrecorded
from agents.racing.plan import Assist, Board, Player, board_of
from agents.racing.race import Race
from sim.race.cars import CARS
from tracks.errors import InputError
from tracks.library import load_track

WRITER = """
import itertools, sys
from agents.racing import store
for number in itertools.islice(itertools.count(), int(sys.argv[2])):
    with store.opened(writing=True) as database:
        for half in "ab":
            database.execute("INSERT INTO choices VALUES (?, 1)", [f"{sys.argv[1]}{number}{half}"])
    print(number, flush=True)
"""


def test_the_board_notes_every_assist_that_a_time_owes_anything_to(make_plan):
    race = Race(plan := make_plan(Player("[b]me")))
    race.start()
    while not race.is_over:
        lap = len(race.recording.lap_seconds[0])
        race.step(None)
        race.recording.table["assists"][-1] = Assist.SLOW_TIME * (
            lap == 0 and race.recording.end < 1
        )
        if len(race.recording.lap_seconds[0]) > lap:
            records.enter_lap(plan, race.recording, 0)
    helped, alone = records.leaderboard(plan.board)
    assert (helped.note, helped.total_s) == ("slow time", race.recording.total(0))
    assert (alone.note, alone.total_s) == ("no assists", None)
    assert alone.lap_s == min(race.recording.lap_seconds[0]) and alone.name == "[b]me"


def test_a_slower_race_spoils_no_record_and_only_the_best_laps_are_kept(make_plan, race, link):
    race(plan := make_plan(Player("me"), laps=12))
    before = records.leaderboard(plan.board)
    slow = link(replace(plan, laps=3))
    for _ in range(40):
        slow.send(Order(0, 0, Assist(0)))
    slow.send(RunOut())
    after = records.leaderboard(plan.board)
    assert after[0].total_s == before[0].total_s and after[0].lap_s <= before[0].lap_s
    assert len(records.kept_laps(plan.board, "ME")) == records.KEPT_LAPS + 2


def test_a_board_belongs_to_the_road_and_the_handling_whatever_their_names():
    oval, car = load_track("Oval"), CARS["v5"]
    key = board_of(oval, "v5", car, False).key
    assert board_of(replace(oval, name="x"), "mine", car, False).key == key
    others = [(load_track("Bean"), car, False), (oval, CARS["v4"], False), (oval, car, True)]
    assert all(board_of(road, "v5", *rest).key != key for road, *rest in others)


def test_two_writers_and_a_killed_one_leave_whole_transactions():
    def writer(name, count):
        return subprocess.Popen(
            [sys.executable, "-c", WRITER, name, str(count)], stdout=subprocess.PIPE
        )

    with writer("x", 30) as one, writer("y", 30) as other, writer("z", 10**6) as doomed:
        told = [doomed.stdout.readline() for _ in range(10)]
        doomed.kill()
        assert one.wait() == other.wait() == 0
    with store.opened() as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        counts = dict(
            database.execute("SELECT substr(topic, 1, 1), count(*) FROM choices GROUP BY 1")
        )
    assert (
        counts["x"] == counts["y"] == 60 and counts["z"] >= 2 * len(told) and counts["z"] % 2 == 0
    )


@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_an_unusable_file_is_left_alone_and_the_race_goes_on(make_plan, link, fault):
    change_preferences(guide=True)
    if fault == "damaged":
        store.store_path().write_bytes(b"not a database" * 100)
    else:
        sqlite3.connect(store.store_path()).execute("PRAGMA user_version = 99").connection.close()
    content, steward = store.store_path().read_bytes(), link(make_plan(Player("me"), laps=1))
    steward.send(RunOut())
    *others, last = steward.poll()
    assert isinstance(last, Finished) and store.store_path().read_bytes() == content
    assert all(fault in str(m) for m in others if isinstance(m, Unrecorded))
    assert any(isinstance(m, Unrecorded) for m in others) and not load_preferences().guide


def test_reading_makes_no_file_and_bad_names_are_refused(home):
    assert not records.boards() and not home.exists()
    for name in ("", " ", "a\x1b[2J", "x" * 25):
        with pytest.raises(InputError):
            change_preferences(name=name)


def test_the_league_race_is_the_one_in_the_same_car():
    old, new = (Board("", "fs_june2020", 52.93, car, False) for car in ("v4", "v5"))
    assert [league.league_race(board).winner_s for board in (old, new)] == [59.484, 52.329]
    assert league.league_race(new._replace(length=30)) is None
    lines = league.league_race(new).lines(new, ("me", 60))
    assert "me: 60.00 s, inside the top 1%" in lines and "two simulators" in lines[-1]


def test_the_leagues_figures_match_their_source(real_data):
    rows = [line.split(",") for line in (real_data / "league.csv").read_text().splitlines()[1:]]
    source = {(r[0], r[1]): tuple(float(r[i]) for i in (2, 3, 6, 7, 9)) for r in rows}
    assert {race.track for race in league.RACES} == {row[0] for row in rows}
    for race in league.RACES:
        assert (race.length_m, *race[4:]) == source[race.track, race.month]
