"""Rewards that misbehave, in the real trainer process."""

import pytest

from agents.garage.run import Budget, open_run
from agents.garage.training import start_training
from agents.guard import MAX_LINE_LENGTH, MAX_LINES, Output


def after_a_while(*statements):
    """A reward that works for two iterations, and then runs these from line 7 on."""
    return (
        "import os, sys\ncalls = []\ndef reward_function(params):\n    calls.append(1)\n"
        "    if len(calls) < 70:\n        return params['speed']\n    " + "\n    ".join(statements)
    )


@pytest.mark.parametrize(
    ("statements", "lines", "cause"),
    [
        (["return float('nan')"], [7], "nan"),
        (["sys.exit()"], [7], "SystemExit"),
        (["return input()"], [7], "EOFError"),
        (
            ["while True:", "  try: print(1 / 0)", "  except BaseException: pass"],
            [7, 8, 9],
            "endless",
        ),
    ],
)
def test_the_fault_is_reported_and_the_run_is_kept(make_run, train, statements, lines, cause):
    run = make_run(after_a_while(*statements))
    messages = train(run, steps=10**6)
    [error], [summary] = messages["RewardError"], messages["Summary"]
    assert error.fault.line in lines and cause in error.fault.cause
    assert error.fault.params["steps"] >= 2
    assert summary.stopped_because == open_run(run.folder).record.stopped_because == "reward error"
    assert run.checkpoint("last").tally.steps == summary.steps == 2 * 256 * 32


def test_a_reward_that_takes_its_process_down(make_run, train):
    [crash] = train(make_run(after_a_while("os.abort()")), steps=10**6)["RewardError"]
    assert (crash.fault.line, crash.fault.cause) == (7, "crashed.")
    [vanished] = train(make_run(after_a_while("os._exit(0)")), steps=10**6)["InputError"]
    assert "exit code 0" in str(vanished)


def test_a_flood_of_output_is_bounded_and_does_not_reach_the_channel(make_run, train):
    run = make_run(
        after_a_while("print('[b]\\x1b[2J' + 'x' * 900)", "os.write(1, b'!')", "return 1")
    )
    messages = train(run, steps=40_000)
    assert messages["Summary"][0].stopped_because == "steps"
    for lines in (message.lines for message in messages["Printed"]):
        assert len(lines) <= MAX_LINES and lines[-1].startswith("[b] [2Jx")
        assert len(lines[-1]) == MAX_LINE_LENGTH
    assert (run.folder / "printed.log").stat().st_size < 600_000


def test_output_waits_for_the_end_of_a_line():
    output = Output()
    print("speed", 2, file=output)
    print("half", end="", file=output)
    assert output.take_lines() == ["speed 2"]
    print(" done", file=output)
    assert output.take_lines() == ["half done"]


def test_a_trainer_that_is_killed_leaves_a_run_that_resumes(make_run, train):
    run = make_run()
    with start_training(run, Budget()) as job:
        while not run.checkpoint_path("last").exists():
            assert not job.over
            job.poll(wait=0.05)
        job.close(patience=0)
    saved = run.checkpoint("last").tally.steps
    assert train(run, steps=1)["Summary"][0].steps == saved + 256 * 32
