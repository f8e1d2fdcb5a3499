import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_new_check_train_eval_resume_and_from(hairpin, tmp_path):
    name = "[bold] my model"
    hairpin("new", name, "--template", "no-zigzag")
    verdict = hairpin("check", name, "--json")
    assert verdict["ok"] and verdict["errors"] == verdict["warnings"] == []

    run = hairpin("train", name, "--track", "oval", "--steps", 300_000, "--out", "run", "--json")
    assert (run["run"], run["stopped_because"]) == (str(tmp_path / "run"), "steps")
    assert 300_000 <= run["steps"] < 310_000 and 0 < run["first_lap_seconds"] < run["seconds"]
    assert run["steps_per_second"] == pytest.approx(run["steps"] / run["seconds"])

    (tmp_path / "run" / "model" / "reward_function.py").write_text("raise SystemExit(9)")
    first, second = hairpin("eval", "run", "--trials", 2, "--laps", 2, "--json")["trials"]
    assert first["finished"] and first["total_s"] == pytest.approx(sum(first["lap_s"]))
    assert (len(second["lap_s"]), second["off_track"], second["crashes"]) == (2, 0, 0)
    assert "Median total" in hairpin("eval", "run", "--track", "Bean", "--checkpoint", "last")

    heir = hairpin("train", name, "--from", "run", "--steps", 1, "--lr", 1e-4, "--json")
    assert heir["best_progress"] > 90
    longer = hairpin("train", "--resume", heir["run"], "--seconds", 0.3, "--json")
    assert longer["steps"] > heir["steps"] and longer["stopped_because"] == "seconds"


@pytest.mark.soak
def test_export_calibrate_and_import(hairpin, tmp_path):
    hairpin("train", "--track", "oval", "--car", "v4", "--steps", 300_000, "--out", "run")
    assert "RAYS" in hairpin("export", "run", "drfc", "--json")["notes"][0]
    assert "already exists" in hairpin("export", "run", "drfc", status=2)

    scored = hairpin("calibrate", "drfc", "--png", "paths.png", "--json")
    assert scored["car"] == "v4" and scored["median_error_m"] < 0.12 and scored["windows"] > 100
    assert (tmp_path / "paths.png").read_bytes().startswith(b"\x89PNG")
    text = hairpin("calibrate", "drfc", "--car", "v5", "--fit", "--name", "[red]mine")
    assert "⣿ recorded" in text and "--car '[red]mine'" in text
    assert hairpin("eval", "run", "--car", "[RED]mine", "--json")["car"] == "[red]mine"

    assert len(hairpin("new", "back", "--from", "drfc", "--json")["files"]) == 4


def test_line_actions_playbook_and_probe(hairpin, tmp_path):
    line = hairpin("line", "Bean", "--out", "line.py", "--json")
    exec((tmp_path / "line.py").read_text(), table := {})
    assert sum(row[3] for row in table["RACING_LINE"]) == pytest.approx(line["lap_s"], rel=1e-3)
    assert len(table["RACING_LINE"]) + 1 == len(line["points"]) == len(line["point_speeds"])

    hairpin("new", "m", "--template", "playbook", "--track", "Oval")
    hairpin("line", "Bean", "--into", "m", "--width", 0.7)
    assert (
        '"width": 0.7, "speeds": "playbook", "track": "Bean"'
        in (tmp_path / "m/reward_function.py").read_text()
    )
    proposed = hairpin("actions", "Bean", "--count", 6, "--into", "m", "--json")["action_space"]
    assert json.loads((tmp_path / "m/model_metadata.json").read_text())["action_space"] == proposed
    probed = hairpin("probe", "m", "--png", "heat.png", "--json")
    assert (probed["track"], probed["outlook"], len(probed["drivers"])) == ("Bean", "races", 6)
    assert (tmp_path / "heat.png").read_bytes().startswith(b"\x89PNG")


def test_analyze_and_runs(hairpin, write_logs, make_run, tmp_path):
    logs, other = write_logs([{}, {"end": 0.5}]), write_logs([{"speed": 4}])
    (tmp_path / "two.py").write_text("def reward_function(params): return 2")
    words = "--against", other, "--rescore", "two.py", "--png", "a.png", "--csv", "a.csv", "--json"
    facts = hairpin("analyze", logs, *words)
    assert (facts["episodes"], facts["laps"], facts["findings"][0]["kind"]) == (2, 1, "exits")
    assert facts["best_lap_s"] == pytest.approx(2 * facts["against"]["best_lap_s"], rel=0.02)
    assert facts["mean_reward"] == 2 * facts["logged_mean_reward"] == facts["steps"] - 2
    assert (tmp_path / "a.png").exists() and "off track" in (tmp_path / "a.csv").read_text()

    hairpin("runs", "clone", make_run().name, "copy")
    assert "└ copy" in hairpin("runs")
    assert "--yes" in hairpin("runs", "delete", "copy", status=2)
    assert not Path(hairpin("runs", "delete", "copy", "--yes", "--json")["run"]).exists()


def test_a_failing_reward_exits_2_with_its_line_and_keeps_the_run(hairpin, tmp_path):
    (tmp_path / "idea.py").write_text("def reward_function(params):\n    return params['sped']")
    verdict = hairpin("check", "idea.py", "--json", status=2)
    assert not verdict["ok"] and "line 2, at step 2" in verdict["errors"][0]
    text = hairpin("train", "idea.py", "--out", "run", status=2)
    assert (
        "Did you mean speed" in text
        and "track_width=1.1" in text
        and "kept. Carry it on with: hairpin train --resume" in text
    )
    assert (tmp_path / "run" / "checkpoints" / "last.safetensors").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train --track lakesid", "Did you mean Lakeside"),
        ("train --steps 0", "steps is 0"),
        ("train --discount-factor 2", "discount_factor is 2"),
        ("train --seed -1", "seed is -1"),
        ("train nowhere", "no such folder"),
        ("train tracks", "has no reward_function.py"),
        ("train --resume x --seed 1", "--from"),
        ("train --out .", "already exists"),
        ("new .", "already exists"),
        ("new x --template best", "Choose from starter"),
        ("eval tracks", "is not a run"),
        ("tracks show missing.npy", "missing.npy: No such file"),
        ("tracks fetch Albert", "Could not download"),
        ("train --car v9", "Choose from v4"),
        ("calibrate tracks", "holds no simtrace"),
        ("line Oval --width 60", "width is 60"),
        ("actions Oval --count 1", "Ask for 2 to 100"),
        ("analyze tracks", "holds no simtrace"),
        ("drive", "needs a terminal"),
        ("drive --window", "no display"),
        ("race easy --laps 0", "laps is 0"),
        ("race easy --generations", "takes one run"),
        ("race easy --gif race.png", "ends in .gif"),
        ("train --from-laps", "no clean lap"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing_behind(hairpin, home, words, message):
    assert message in hairpin(*words.split(), status=2)
    assert not home.exists()


def test_tracks_commands(hairpin):
    made = hairpin("tracks", "generate", "--seed", 3, "--out", "mine.npy", "--json")
    assert "new file" in hairpin("tracks", "generate", "--out", "mine.npy", status=2)
    hairpin("tracks", "import", "mine.npy")
    shown = hairpin("tracks", "show", "MINE", "--json")
    assert shown == made | {"name": "mine"}
    assert {"length_m", "waypoints", "closed", "direction"} <= shown.keys()
    assert len(hairpin("tracks", "list", "--json")["tracks"]) == 9
    assert "reinvent_base" in hairpin("tracks", "list", "--public")


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("hairpin.cli", {"numpy", "textual"}),
        (
            "tui.app, tui.screens.train, tui.screens.garage, tui.screens.drive, "
            "tui.screens.line_up, tui.screens.replay, tui.screens.circuit_editor, "
            "tui.screens.analyse",
            {"torch", "numba"},
        ),
        ("agents.training.trainer", {"torch", "textual", "pygame"}),
    ],
)
def test_slow_imports_stay_out_of_the_way(modules, unwanted):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not unwanted & set(loaded.stdout.split())


def test_grid(hairpin, tmp_path):
    solved = hairpin("grid", "cliff_walking", "--algo", "policy-iteration", "--json")
    assert solved["v_start"] == -13 and solved["q"][36] == [-13, -113, -14, -14]

    flags = [
        "--algo",
        "sarsa-lambda",
        "--alpha",
        0.2,
        "--epsilon",
        0.3,
        "--lambda",
        0.5,
        "--gamma",
        0.9,
    ]
    one, two = (
        hairpin("grid", "cleaning_robot", *flags, "--steps", 999, "--json") for _ in range(2)
    )
    assert one["q"] == two["q"] and one["steps"] == 999 and one["steps_per_second"] > 0

    (tmp_path / "m.txt").write_bytes("gamma: 1\r\nS.\r\n.G\r\n".encode("utf-8-sig"))
    (tmp_path / "r.py").write_text("def reward(state, action, next_state): return -2")
    own = hairpin(
        "grid", "m.txt", "--algo", "q-iteration", "--actions", "eight", "--reward", "r.py", "--json"
    )
    assert own["v_start"] == -2

    text = hairpin(
        "grid", "m.txt", "--algo", "mc", "--algo", "q-iteration", "--seeds", 3, "--csv", "c.csv"
    )
    assert "±" in text and (tmp_path / "c.csv").exists()
    assert "already exists" in hairpin("grid", "m.txt", "--csv", "c.csv", status=2)
    assert "Choose from q-learning" in hairpin("grid", "m.txt", "--algo", "dqn", status=2)


def test_race_headless_then_records(hairpin, tmp_path):
    hairpin("train", "--track", "Oval", "--steps", 200_000, "--out", "[b]mine")
    raced = hairpin("race", "[b]mine", "[b]mine:last", "Easy", "--json")
    assert (raced["track"], raced["car"], raced["laps"]) == ("Oval", "v5", 3)
    assert [result["kind"] for result in raced["results"]] == ["model", "model", "bot"]
    [board] = hairpin("records", "oval", "--json")["boards"]
    assert board["entries"][0]["name"] == "[b]mine" and board["league"] is None
    assert board["entries"][0]["total_s"] == pytest.approx(raced["results"][0]["total_s"], abs=1e-3)
