import io
import json
import shutil
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

from agents.analysis.findings import findings_in
from agents.analysis.overlays import overlay
from agents.analysis.recall import params_of
from agents.analysis.rescore import Rescored, start_rescoring
from agents.analysis.selection import Selection
from agents.analysis.sources import open_log
from agents.analysis.tables import TABLES, by_action, by_iteration, by_sector, csv_of
from agents.garage.model import new_model
from agents.logs import bundle
from sim.render.wash import Wash, cells_of
from tracks.errors import InputError
from tracks.library import import_track, load_track

OVAL = load_track("Oval")


def kinds(log):
    return {finding.kind: finding for finding in findings_in(log)[::-1]}


def test_a_drfc_folder_is_counted_timed_and_placed(write_logs):
    log = open_log(write_logs([{}, {"end": 0.5}], [{"start": 0.25, "speed": 4}]))
    assert log.track is OVAL and not log.is_guess
    assert log.episodes["outcome"].tolist() == ["lap complete", "off track", "lap complete"]
    assert log.episodes["iteration"].tolist() == [0, 0, 1]
    assert log.lap_times == pytest.approx([OVAL.length / 2, OVAL.length / 4], rel=0.02)
    assert log.steps["speed"][log.steps["serial"] == 0].median() == pytest.approx(2, rel=0.02)
    assert by_iteration(log)["progress"].tolist() == pytest.approx([75, 100], abs=0.5)
    assert by_action(log)["throttle"].tolist() == [2, 4]
    assert log.steps["future_reward"].iloc[-3:].tolist() == pytest.approx([2.9701, 1.99, 1])

    sectors = by_sector(log.select(Selection(to_iteration=0)))
    assert sectors["median_s"].tolist() == pytest.approx(
        [OVAL.length / 2 / len(sectors)] * len(sectors), rel=0.04
    )
    assert sectors["ideal_s"].sum() == pytest.approx(log.ideal.lap_seconds)
    assert not sectors["is_flying"].iloc[0] and sectors["is_flying"].iloc[1:].all()
    for name in TABLES:
        assert len(pd.read_csv(io.BytesIO(csv_of(log, name)))) == len(TABLES[name](log)) > 0


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"outcome": "laps"}, [0, 2]),
        ({"outcome": "Failures", "min_progress": 40}, [1]),
        ({"from_iteration": 1}, [2, 3]),
        ({"max_seconds": 3}, [3]),
        ({"direction": "reversed"}, [2]),
    ],
)
def test_filters(write_logs, filters, kept):
    log = open_log(write_logs([{}, {"end": 0.5}], [{"reverse": True}, {"end": 0.1}]))
    chosen = log.select(Selection(**filters))
    assert chosen.episodes["episode"].tolist() == chosen.steps["episode"].unique().tolist() == kept
    with pytest.raises(InputError, match="None of the 4 episodes"):
        log.select(Selection(worker=3))


@pytest.mark.parametrize("reverse", [False, True])
def test_exits_and_well_paid_harm_are_found_at_their_place(write_logs, reverse):
    episodes = [{"start": start, "end": 0.4 - start, "reverse": reverse} for start in (0, 0.1) * 3]
    found = kinds(open_log(write_logs(episodes)))
    place = OVAL.length * (0.6 if reverse else 0.4)
    for finding in found["exits"], found["harm paid well"]:
        assert OVAL.stations[finding.waypoint] == pytest.approx(place, abs=0.4)
        assert np.hypot(*(OVAL.centre[finding.waypoint] - [finding.x, finding.y])) < 0.4
    assert "6 of the latest 6" in found["exits"].text
    fined = [episode | {"fine": 9} for episode in episodes]
    assert "harm paid well" not in kinds(open_log(write_logs(fined)))


def test_reward_that_rises_as_progress_falls_is_found(write_logs):
    def log_of(ends, pays):
        return open_log(
            write_logs(*([{"end": e, "pay": p}] * 20 for e, p in zip(ends, pays, strict=True)))
        )

    assert (
        "from 90% of a lap to 30%"
        in kinds(log_of((0.9, 0.6, 0.3), (1, 3, 9)))["reward against progress"].text
    )
    assert "reward against progress" not in kinds(log_of((0.3, 0.6, 0.9), (1, 3, 9)))
    assert "reward against progress" not in kinds(log_of((0.9, 0.6, 0.3), (1, 1, 1)))


def test_unused_actions_and_lost_time(write_logs):
    folder = write_logs([{}] * 3)
    actions = [{"steering_angle": 0, "speed": speed} for speed in (2, 4)]
    (folder / "model_metadata.json").write_text(json.dumps({"action_space": actions}))
    found = kinds(open_log(folder))
    assert "1 of its 2 actions: 0° at 4 m/s" in found["unused actions"].text
    assert found["time lost"].waypoint is not None


def test_archives_and_raw_logs_give_the_same_steps(write_logs, tmp_path, monkeypatch):
    folder = write_logs([{}, {"end": 0.3}])
    trace = folder / "training-simtrace" / "0-iteration.csv"
    (trace.parent / "._0-iteration.csv").write_bytes(b"\0\5 a Mac's notes\n\n\0")
    (trace.parent / "1-iteration.csv").write_text(trace.read_text().splitlines()[0] + "\n")
    raw = tmp_path / "robomaker.log"
    raw.write_text(
        "".join(f"noise\nSIM_TRACE_LOG:{row}\n" * 2 for row in trace.read_text().split()[1:])
    )
    expected = open_log(folder).steps.reset_index(drop=True)
    for form in ("gztar", "zip"):
        archive = shutil.make_archive(tmp_path / "download", form, folder.parent, folder.name)
        assert open_log(archive).steps.equals(expected)
    assert open_log(raw).steps.reset_index(drop=True).equals(expected)

    with tarfile.open(tmp_path / "sly.tgz", "w:gz") as tar:
        tar.add(trace, "../escaped/0-iteration.csv")
    assert len(open_log(tmp_path / "sly.tgz").episodes) == 2
    assert not list(tmp_path.parent.rglob("escaped"))
    (tmp_path / "cut.tar.gz").write_bytes((tmp_path / "download.tar.gz").read_bytes()[:2000])
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    monkeypatch.setattr(bundle, "MAX_LOG_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("0-iteration.csv", "0" * 2_000_000)
    for name, cause in ("cut.tar.gz", "whole"), ("empty.zip", "no simtrace"), ("bomb.zip", "limit"):
        with pytest.raises(InputError, match=cause):
            open_log(tmp_path / name)


def test_an_unknown_track_is_drawn_from_the_log_and_a_wrong_one_is_refused(write_logs):
    secret = load_track("generated-5")
    folder = write_logs([{"reverse": n % 2 == 1, "end": 0.99} for n in range(4)], track=secret)
    log = open_log(folder)
    assert log.is_guess and log.track.length == pytest.approx(secret.length, rel=0.1)
    assert "--track" in log.notes[0] and by_sector(log).empty and "exits" in kinds(log)
    assert not open_log(folder, secret).is_guess
    with pytest.raises(InputError, match="do not lie on Oval"):
        open_log(folder, OVAL)


def test_washes_hold_means_counts_and_differences(write_logs):
    points = np.array([[0.5, 0.5], [0.6, 0.4], [1.5, 0.5], [9, 9]])
    one = Wash("", points, np.array([1.0, 3, 7, 100]))

    def cells(wash):
        return np.nan_to_num(cells_of(wash, lambda p: p, (3, 1)).values[0], nan=-1).tolist()

    assert cells(one) == [2, 7, -1] and cells(Wash("", points)) == [2, 1, -1]
    assert cells(one._replace(less=Wash("", points[:1], np.array([5.0])))) == [-3, -1, -1]
    assert len(overlay(open_log(write_logs([{}, {"end": 0.5}])), "exits").points) == 1


def test_a_run_is_rescored_to_its_own_rewards(make_run, train):
    run = make_run(model=new_model("playbook"), overrides={"alternate_driving_direction": True})
    train(run, steps=100_000)
    log = open_log(run.folder)
    assert 0.2 < log.episodes["is_reversed"].mean() < 0.8 and "standing" in kinds(log)
    with start_rescoring(log, new_model("playbook")) as job:
        (result,) = (message for message in job if isinstance(message, Rescored))
    assert np.isclose(result.rewards, log.steps["reward"], rtol=0.01).mean() > 0.995
    assert log.rescored(*result).steps["component heading"].max() > 10


def test_real_logs(real_data):
    from deepracer.logs import DeepRacerLog

    logs = real_data / "logs"
    assert "tracks fetch reinvent_base" in open_log(logs / "console").notes[0]
    import_track(real_data / "tracks" / "reinvent_base.npy")
    for name in ("drfc-run", "drfc-three-workers"):
        (theirs := DeepRacerLog(str(logs / name))).load_training_trace(ignore_metadata=True)
        ours, frame = open_log(logs / name).select(Selection()), theirs.dataframe()
        assert (len(ours.steps), len(ours.episodes)) == (
            len(frame),
            frame["unique_episode"].nunique(),
        )
        assert ours.episodes["reward"].sum() == pytest.approx(frame["reward"].sum())
    assert open_log(logs / "drfc-three-workers").episodes["worker"].unique().tolist() == [0, 1, 2]
    phases = open_log(logs / "console").episodes.groupby("phase")["steps"]
    assert phases.size().tolist() == [40, 3] and phases.sum().tolist() == [1006, 737]
    assert len(open_log(logs / "robomaker-excerpt.log").episodes) == 41

    race = open_log(logs / "drfc-run").select(Selection(phase="evaluation"))
    metrics = json.loads(next((logs / "drfc-run" / "metrics").glob("Evaluation*")).read_text())
    recorded = [lap["elapsed_time_in_milliseconds"] / 1000 for lap in metrics["metrics"]]
    assert race.lap_times == pytest.approx(recorded, abs=0.1)

    # This log's reward was DeepRacer's example: three bands about the centre line.
    paid = race.steps["reward"].tolist()[1:]
    shares = [
        p["distance_from_center"] / p["track_width"] for p in params_of(race.track, race.steps)[1:]
    ]
    bands = np.array([1, 0.5, 0.1, 0.001])[np.searchsorted([0.1, 0.25, 0.5], shares)]
    assert np.isclose(bands, paid).mean() > 0.99
