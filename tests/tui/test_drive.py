import pytest
from newcomer import HABITS, first_clean_lap
from textual import events

from agents.racing.choices import Preferences, load_preferences
from agents.racing.plan import Ghost, Player
from sim.race.cars import CARS
from sim.render import palette
from tui.game import held_keys
from tui.game.controls import Controls, Grip
from tui.game.session import Session

FRAME = 1 / 30
UNASSISTED = Preferences(steering_assist=False, braking_assist=False)


def after(controls, seconds, grip):
    for _ in range(round(seconds / FRAME)):
        controls.advance(FRAME, grip)
    return controls.command(velocity=1.0)


def played(session, seconds, *held):
    for _ in range(round(seconds / FRAME)):
        session.advance(FRAME, Grip.on(set(held)))
    return "".join(text for text, _ in session.radio())


def test_in_a_plain_terminal_the_throttle_latches_and_steering_is_a_pulse():
    controls = Controls(CARS["v5"])
    for now, key in enumerate(["up", "w", "up", "down", "left"]):
        controls.press(key, latched=True, now=now)
    assert after(controls, 0.1, None) == (pytest.approx(29, abs=1), 0.8)
    assert after(controls, 2.5, None) == (pytest.approx(0, abs=0.5), 0.8)


def test_a_held_throttle_in_a_plain_terminal_rises_gently():
    controls = Controls(CARS["v5"])
    for repeat in range(16):
        controls.press("up", latched=True, now=repeat * FRAME)
    assert controls.speed == pytest.approx(0.4 + 1.8 * 0.5, abs=0.01)


def test_held_keys_work_for_as_long_as_they_are_down():
    controls = Controls(CARS["v5"])
    assert after(controls, 1, Grip.on({"up", "d"})) == pytest.approx((-30, 1.8), abs=0.01)
    assert after(controls, 1, Grip()) == pytest.approx((0, 1.1), abs=0.01)
    assert after(controls, 3, Grip(0.5, 0.5)) == pytest.approx((15, 2), abs=0.01)


@pytest.mark.parametrize(
    ("press", "repeat", "release", "key"),
    [
        ("\x1b[119;;119u", "\x1b[119;1:2;119u", "\x1b[119;2:3u", "w"),
        ("\x1b[A", "\x1b[1;1:2A", "\x1b[1;1:3A", "up"),
    ],
)
def test_the_kitty_protocols_releases(monkeypatch, press, repeat, release, key):
    monkeypatch.setattr(held_keys, "releases_seen", False)
    monkeypatch.setattr(held_keys, "held", set())
    parser = held_keys.ReleaseParser()
    assert [event.key for event in parser.feed(press + repeat)] == [key, key]
    assert held_keys.held == {key} and not held_keys.releases_seen
    assert not [event for event in parser.feed(release) if isinstance(event, events.Key)]
    assert not held_keys.held and held_keys.releases_seen


def test_a_newcomer_laps_cleanly_with_no_assists_at_a_modest_speed(make_plan, newcomer_races):
    plan = make_plan(Player("me"), track="Bean", laps=1)
    [result] = newcomer_races(plan, 0.5, preferences=UNASSISTED, presses=3).results
    assert result.finished and not result.resets and not result.assists


@pytest.mark.soak
@pytest.mark.parametrize("habit", HABITS)
def test_a_newcomer_laps_within_three_tries_through_a_real_pty(habit):
    assert first_clean_lap("Lakeside", HABITS[habit], seed=0)


def test_the_countdown_holds_the_car_and_a_restart_repeats_it(make_plan, link):
    session = Session(plan := make_plan(Player("me")), link(plan), UNASSISTED)
    assert "to go" in played(session, 3) and not session.scene(FRAME).banner
    banners = [played(session, 0.3, "up") and session.scene(FRAME).banner for _ in range(9)]
    assert list(dict.fromkeys(banners)) == ["3", "2", "1", "GO!", ""]
    assert "Off the road" in played(session, 1.8, "up")
    session.act("restart")
    played(session, 0.1)
    assert session.scene(FRAME).banner == "3" and len(session.recording.table) == 1


@pytest.mark.parametrize(("action", "seconds"), [("pause", 0), ("slow_time", 0.6), ("guide", 1)])
def test_a_second_of_real_time(make_plan, link, action, seconds):
    session = Session(plan := make_plan(Player("me")), link(plan), Preferences())
    played(session, 3, "up")
    before = session.clock
    session.act(action)
    played(session, 1, "up")
    assert session.clock - before == pytest.approx(seconds)
    assert getattr(load_preferences(), action, True)


def test_sectors_add_up_and_deltas_are_against_the_best_lap(make_plan, link, race):
    [best] = race(plan := make_plan(Ghost(), Player("me"), laps=2)).results
    session = Session(plan, link(plan), Preferences(guide=True))
    assert "to best +" in played(session, 9, "up")
    scene = session.scene(FRAME)
    assert scene.cars[0].is_ghost and palette.GUIDE_GO in scene.marks[-1].colours
    while not session.recording.lap_seconds[1]:
        played(session, 0.5, "up")
    words = played(session, 0.1, "up").split()
    *sectors, lap = map(float, words[1::3])
    *deltas, delta = map(float, words[2::3])
    assert sum(sectors) == pytest.approx(lap, abs=0.03) and sum(deltas) == pytest.approx(
        delta, abs=0.03
    )
    assert delta == pytest.approx(lap - best.lap_s[0], abs=0.011)


def test_only_a_car_at_its_limit_leaves_skid_marks(make_plan, link):
    session = Session(plan := make_plan(Player("me"), track="Lakeside"), link(plan), UNASSISTED)
    played(session, 2.5, "up")
    assert not any(layer.colours for layer in session.scene(FRAME).marks)
    played(session, 0.9, "up")
    played(session, 0.5, "up", "left")
    assert palette.SKID in session.scene(FRAME).marks[1].colours
