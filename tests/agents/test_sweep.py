import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest

from agents.runs.run import open_run
from agents.sweep.coordinator import start_sweep
from agents.sweep.outcome import Outcome
from agents.sweep.ranking import ranked, verdict
from agents.sweep.spec import read_sweep, sweep_of
from tracks.errors import InputError

SMALL = {"tracks": "Oval", "steps": 40_000, "seeds": 2}
CLUSTER = """
import os, sys
from agents.sweep.on_ray import loopback_cluster
with loopback_cluster(workers=1) as address:
    print(address, os.environ["RAY_AUTH_TOKEN"], flush=True)
    sys.stdin.read()
"""


def ranking_of(**totals):
    sweep = sweep_of("", {"rewards": [name.replace("_", "-") for name in totals], "seeds": 4})
    given = np.array(list(totals.values())).T.ravel()
    return ranked(
        sweep, {t.key: Outcome(total_s=s) for t, s in zip(sweep.trials, given, strict=True) if s}
    )


def descendants(pid, word):
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * (word in " ".join(child.cmdline()))
    return found


def first(pid, word):
    for _ in range(1200):
        if found := descendants(pid, word):
            return found[0]
        time.sleep(0.05)
    pytest.fail(f"No process was ever {word}.")


def final(job):
    with job:
        return list(job)[-1]


def test_the_interval_and_who_cannot_be_told_apart():
    close = np.exp([1.9, 2.0, 2.1, 2.0])
    results = ranking_of(
        no_zigzag=close * 1.02, centre_line=close * 2, starter=close, stay_inside=[0] * 4
    )
    assert [(r.variant, r.rank, r.like) for r in results] == [
        ("starter", 1, [2]),
        ("no-zigzag", 2, [1]),
        ("centre-line", 3, []),
        ("stay-inside", None, []),
    ]
    margin = 3.182 * (0.02 / 3) ** 0.5 / 2  # Student's t, with three degrees of freedom
    assert np.log([results[0].low_s, results[0].high_s]) == pytest.approx(
        [2 - margin, 2 + margin], 1e-4
    )
    assert "cannot be told apart from no-zigzag" in verdict(results)
    assert "more than chance" in verdict(ranking_of(starter=close, centre_line=close * 2))
    assert "cannot be told" in verdict(ranking_of(starter=[9, 0, 0, 0], centre_line=[90, 0, 0, 0]))


def test_a_file_as_people_save_it_gives_every_combination(tmp_path):
    (tmp_path / "mine.py").write_text("def reward_function(params): return 1")
    text = 'Rewards = ["mine.py", "Center Line"]\r\nactions = ["starter", "playbook"]\r\n'
    text += "seeds = [7]\r\n"
    (file := tmp_path / "it.toml").write_text(
        text + "[Hyperparameters]\r\nLR = [1e-3, 1e-4]", "utf-8-sig"
    )
    sweep = read_sweep(file)
    assert sweep.variants[1].label == "mine.py · actions starter · lr 0.0001"
    assert len({trial.key for trial in sweep.trials}) == 8


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"reward": "starter"}, "Did you mean rewards"),
        ({"hyperparameters": {"lr": [0.001, 7]}}, "lr is 7"),
        ({"hyperparameters": {"learning": 1}}, "no setting called learning"),
        ({"rewards": "absent.py"}, "absent.py"),
        ({"tracks": []}, "tracks is"),
        ({"seeds": 10**12}, "The limit is 20,000"),
    ],
)
def test_a_bad_sweep_is_refused_before_it_starts(values, message):
    with pytest.raises(InputError, match=message):
        sweep_of("", values)


def test_failures_kills_and_interruptions_change_no_result(tmp_path, make_run, train):
    (tmp_path / "bad.py").write_text("def reward_function(params): return 1 / 0")
    sweep = sweep_of("", SMALL | {"rewards": ["starter", "bad.py"]}, tmp_path)
    with start_sweep(sweep, tmp_path / "kept", workers=1) as job:
        first(os.getpid(), "trial_process").kill()
        outcome = next(iter(next(s for s in job if s.done).outcomes.values()))
    assert outcome.attempts == 2 and not descendants(os.getpid(), "agents.sweep")

    standings = final(start_sweep(sweep, tmp_path / "kept", workers=2))
    good, bad = standings.results
    assert standings.is_final and standings.resumed == 1 and (good.seeds, bad.failed) == (2, 2)
    assert "ZeroDivisionError" in standings.outcomes[sweep.trials[1].key].error

    train(usual := make_run(seed=1), SMALL["steps"])
    swept = open_run(tmp_path / "kept" / sweep.trials[2].key).checkpoint("last").learner.weights
    assert all(
        np.array_equal(swept[k], w) for k, w in usual.checkpoint("last").learner.weights.items()
    )


@pytest.mark.skipif(sys.platform != "linux", reason="It lists the sockets of Ray's processes")
def test_ray_keeps_to_loopback_survives_a_killed_worker_and_agrees_with_the_pool(
    tmp_path, monkeypatch
):
    (spec := tmp_path / "it.toml").write_text("".join(f"{k} = {v!r}\n" for k, v in SMALL.items()))
    elsewhere = os.environ | {"HAIRPIN_HOME": str(tmp_path / "unused")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], env=elsewhere, **pipes) as cluster:
        address, token = cluster.stdout.readline().split()
        monkeypatch.setenv("RAY_AUTH_MODE", "token")
        monkeypatch.setenv("RAY_AUTH_TOKEN", token)
        command = [sys.executable, "-m", "hairpin", "sweep", spec, "--ray", address, "--json"]
        with subprocess.Popen(command, **pipes) as driver:
            worker = first(cluster.pid, "trial_process").parent()
            processes = descendants(cluster.pid, "") + descendants(driver.pid, "")
            sockets = []
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    sockets += process.net_connections()
            worker.kill()
            on_ray = json.loads(driver.communicate(timeout=120)[0])
        cluster.stdin.close()
    hosts = {end.ip.removeprefix("::ffff:") for s in sockets for end in (s.laddr, s.raddr) if end}
    assert hosts and hosts <= {"127.0.0.1", "::1"}
    assert not (tmp_path / "unused").exists()
    here = final(start_sweep(read_sweep(spec), tmp_path / "here"))
    assert [t["total_s"] for t in on_ray["trials"]] == [
        here.outcomes[t.key].total_s for t in read_sweep(spec).trials
    ]
