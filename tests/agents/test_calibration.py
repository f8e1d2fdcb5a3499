from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.garage.cars import load_car, new_car_file, save_car
from agents.logs import calibration
from agents.logs.simtrace import COLUMNS, MOTION, read_trace
from sim.race.cars import CARS
from sim.race.motion import replay
from sim.race.rules import Status
from sim.race.state import CAR_STATE
from tracks.errors import InputError

HEADER = ",".join(COLUMNS)
ROWS = [
    "3,1.0,3.2,0.68,0.2,-10.0,1.5,4,0.0,False,True,0.79,1,17.7,20.0,prepare,0.0,0",
    "3,2.0,3.3,0.69,0.3,5.5,2.0,[5.5 2.0],1.0,False,True,0.8,1,17.7,20.07,in_progress,0.0,0",
]
CLEAN = "\n".join([HEADER, *ROWS, ""])


@pytest.fixture
def file_of(tmp_path):
    def file_of(text):
        (tmp_path / "trace.csv").write_bytes(text.encode(errors="replace"))
        return tmp_path / "trace.csv"

    return file_of


def log_of(car, episodes=12, steps=120):
    """A simtrace of random commands, each held for a few steps."""
    orders = np.random.default_rng(0).uniform([-30, 1], [30, 3], (episodes, steps // 3, 2))
    orders = np.dstack([orders.repeat(3, axis=1), np.full((episodes, steps), 1 / 15)])
    poses = np.empty(orders.shape)
    replay(np.zeros(episodes, CAR_STATE), car, orders, poses)
    lines = ["episode,steps,X,Y,yaw,steer,throttle,tstamp,episode_status"]
    for episode, step in np.ndindex(episodes, steps - 1):
        (x, y, yaw), (steer, speed, _) = poses[episode, step], orders[episode, step + 1]
        lines.append(
            f"{episode},{step},{x},{y},{np.degrees(yaw)},{steer},{speed},{step / 15},in_progress"
        )
    return "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "My run\n" + CLEAN.upper().replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("[5.5 2.0]", "[5.5, 2.0]") + ",,,\n" + HEADER + "\n3,3.0,3.4",
        "\n".join(ROWS),
        CLEAN.replace("-10", "−10").replace("\n", "\r"),
        "started\n" + "".join(f"[x] SIM_TRACE_LOG:{row}\n\nnoise, 1\n" for row in ROWS),
    ],
)
def test_traces_as_people_save_them(text):
    assert read_trace("trace.csv", text.encode(), MOTION).tolist() == [
        (3, 1, 3.2, 0.68, 0.2, -10, 1.5, 20, Status.PREPARE),
        (3, 2, 3.3, 0.69, 0.3, 5.5, 2, 20.07, Status.IN_PROGRESS),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.69", "oops"), "line 3: not a step"),
        (CLEAN.replace("0.68", "nan"), "line 2: not a step"),
        (CLEAN.replace("yaw", "roll"), "no column yaw"),
        (HEADER, "holds no steps"),
        (CLEAN, "20 steps of driving"),
    ],
)
def test_a_bad_trace_is_named_with_the_cause(file_of, text, message):
    with pytest.raises(InputError, match=f"trace.csv.*{message}"):
        calibration.read_windows(file_of(text))


@given(st.integers(0, len(CLEAN)), st.text(',;"[]\n-1e.', max_size=6))
def test_a_damaged_trace_gives_steps_or_a_clear_error(place, noise):
    with suppress(InputError):
        assert np.isfinite(
            read_trace("", (CLEAN[:place] + noise + CLEAN[place:]).encode())["x"]
        ).all()


def test_windows_start_every_five_steps_and_know_nothing_of_their_future(file_of):
    windows = calibration.read_windows(file_of(log_of(CARS["v5"], episodes=2, steps=33)))
    assert windows.episodes.tolist() == [0, 0, 0, 1, 1, 1]
    assert (windows.poses[1, 0] == windows.poses[0, 5]).all()
    predicted = calibration.predict(CARS["v5"], windows)
    windows.poses[:, calibration.BEFORE + 1 :] += 1
    assert (calibration.predict(CARS["v5"], windows) == predicted).all()


def test_lateral_acceleration_on_a_circle():
    angles = np.arange(15) / 15 * 0.5  # 2 m/s on a radius of 4 m
    nose = 4 * np.exp(1j * angles) + 0.14 * np.exp(1j * (angles + np.pi / 2))
    poses = np.column_stack([nose.real, nose.imag, angles + np.pi / 2])[None]
    measured = calibration.lateral_acceleration(poses, np.full((1, 15), 1 / 15))
    assert measured == pytest.approx(1, rel=0.01)


def test_a_fit_finds_the_car_that_made_the_log_and_is_kept(file_of):
    truth = CARS["v5"]._replace(front_grip=2.6, steering_lag=0.2, speed_gain=0.9)
    windows = calibration.read_windows(file_of(log_of(truth)))
    unseen = windows.where(windows.held_out)
    fitted = calibration.fit(CARS["v5"], [windows], lambda share: None)
    assert calibration.score(CARS["v5"], unseen).median_error_m > 0.3
    assert calibration.score(fitted, unseen).median_error_m < 0.02
    assert fitted.steering_lag == pytest.approx(0.2, abs=0.04)

    save_car(new_car_file(None), fitted)
    assert load_car("Fitted-1") == ("fitted-1", fitted)
    assert new_car_file(None).stem == "fitted-2"
    with pytest.raises(InputError, match="already exists"):
        new_car_file("FITTED-1")


@pytest.mark.parametrize(
    ("trace", "limit"),
    [
        ("v4-red_star_pro", 0.15),
        ("v4-reinvent_base", 0.15),
        ("v5-FS_June2020-a", 0.12),
        ("v5-FS_June2020-b", 0.12),
        ("v5-reinvent_base", 0.12),
        ("v6-reInvent2019_wide_cw", 0.09),
    ],
)
def test_our_cars_foretell_real_episodes_that_they_were_not_fitted_to(real_data, trace, limit):
    windows = calibration.read_windows(real_data / "traces" / f"{trace}.csv")
    assert calibration.best_suited(CARS, windows) == trace[:2]
    score = calibration.score(CARS[trace[:2]], windows.where(windows.held_out))
    print(f"\n{trace}: {score}")
    assert score.median_error_m <= limit
    assert score.replayed_lateral_p99 == pytest.approx(score.recorded_lateral_p99, rel=0.15)
