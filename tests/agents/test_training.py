import statistics

import numpy as np
import pytest

from agents.evaluation.tour_process import race
from agents.garage.actions import Action, Ranges
from agents.garage.model import new_model
from agents.runs.metrics import Metrics, Score
from agents.runs.new_run import create_run
from agents.runs.run import Budget, open_run
from agents.training.messages import Frame, Pace
from agents.training.starting import DEFAULT_STEPS, plan_budget, start_training
from tracks.errors import InputError
from tracks.library import load_track

ITERATION = 256 * 32


def race_best(run, trials=5):
    return race(run, run.tracks[0], run.record.handling, run.record.settings, trials, seed=0).trials


def same_weights(one, other):
    a, b = (run.checkpoint("last").learner.weights for run in (one, other))
    return all(np.array_equal(a[name], b[name]) for name in a)


def test_the_starter_learns_to_race_and_hands_its_skill_on(make_run, train):
    run = make_run(track="Lakeside", overrides={"best_model_metric": "progress"})
    rows = train(run, steps=1_000_000)["Metrics"]
    assert rows[0].train_progress < 15 and rows[-1].train_progress > 85
    assert rows == run.metrics()
    trials = race_best(run)
    assert all(trial.finished and len(trial.lap_s) == 3 for trial in trials)
    assert statistics.median(trial.total_s for trial in trials) < 47
    assert len({trial.total_s for trial in trials}) == 5

    scores = [
        Score(row.eval_progress, row.eval_clean_share, row.eval_lap_s).rank("progress")
        for row in rows
    ]
    assert run.checkpoint("best").tally.steps == rows[scores.index(max(scores))].steps
    assert run.checkpoint("last").tally.steps == rows[-1].steps

    reordered = new_model().with_metadata(action_space=new_model().actions[::-1])
    heir = make_run(track="Lakeside", model=reordered, start_from=run, overrides={"lr": 1e-9})
    assert train(heir, steps=1)["Metrics"][0].eval_progress > 95


@pytest.mark.soak
def test_albert_is_learned_to_ninth_place_in_its_league_race(real_data, make_run, train):
    run = make_run(track=real_data / "tracks" / "Albert.npy", car="v4")
    train(run, steps=1_500_000)
    assert statistics.median(trial.total_s for trial in race_best(run)) < 54.0


def test_progress_ranks_checkpoints_and_lap_time_breaks_ties():
    slow, quick, crashing = Score(100, 1, 20.0), Score(100, 1, 15.0), Score(99, 0.9, 10.0)
    stuck = Score(99, 0, None, reward=5.0)
    ordered = [stuck, crashing, slow, quick]
    assert (
        sorted([quick, stuck, slow, crashing], key=lambda score: score.rank("progress")) == ordered
    )
    assert Score(95, 0.9, 9.0, 9.6).rank("race") > Score(100, 1, 10.0, 10.0).rank("race")
    assert Score(60, 0.3, 9.0, 20.0).rank("race") < Score(100, 1, 40.0, 40.0).rank("race")
    fails_at_some_starts, young = Score(82, 13 / 16, 18.0, 19.4), Score(94, 15 / 16, 21.6, 22.0)
    assert fails_at_some_starts.rank("race") > young.rank("race")
    assert Score(60, 0.3, 9.0, 20.0).rank("race") > Score(50, 0.4, 5.0, 15.0).rank("race")
    assert max(ordered, key=lambda score: score.rank("reward")) == stuck
    assert Score(60, 0.5, 30.0).rank("laptime") > Score(95, 0.4, 9.0).rank("laptime")


def test_a_seed_gives_one_run_whatever_the_pace(make_run, train):
    reward = "import random\ndef reward_function(params): return random.random() * params['speed']"
    flat_out, watched, other = (make_run(reward, seed=seed) for seed in (1, 1, 2))
    train(flat_out, steps=5 * ITERATION)
    train(other, steps=5 * ITERATION)
    with start_training(watched, Budget(steps=5 * ITERATION), pace=3, film=True) as job:
        for message in job:
            if isinstance(message, Frame) and message.step == 10:
                job.send(Pace(0))
                job.poll(wait=0.2)
                job.send(Pace(40))
    assert same_weights(flat_out, watched) and not same_weights(flat_out, other)
    assert [r.eval_progress for r in flat_out.metrics()] == [
        r.eval_progress for r in watched.metrics()
    ]


def test_deepracers_hyperparameters_are_obeyed(make_run, train):
    given = {"num_episodes_between_training": 20, "term_cond_max_episodes": 100, "lr": 3e-4}
    model = new_model().with_settings(given | {"batch_size": 64, "reverse_direction": True})
    run = make_run(model=model)
    messages = train(run)
    [summary] = messages["Summary"]
    assert (summary.episodes, summary.stopped_because) == (100, "episodes")
    assert run.checkpoint("last").tally.iterations == 5
    assert {row.lr for row in messages["Metrics"]} == {3e-4}
    assert plan_budget(run, steps=10) == Budget(steps=summary.steps + 10)

    tuned = make_run(model=model, tuned=True)
    assert tuned.record.settings.batch_size == 1024 and tuned.record.settings.reverse_direction
    assert tuned.model.files == model.files and plan_budget(tuned) == Budget(steps=DEFAULT_STEPS)


def test_a_stopped_run_resumes_towards_its_budget(make_run, train):
    run = make_run()
    with start_training(run, Budget(steps=12 * ITERATION), pace=50) as job:
        for message in job:
            if isinstance(message, Metrics):
                job.stop()
    run = open_run(run.folder.name)
    stopped = run.checkpoint("last")
    assert run.record.stopped_because == "stopped" and 0 < stopped.tally.steps < 12 * ITERATION
    with (run.folder / "metrics.jsonl").open("a") as file:
        file.write('{"steps": 99, "secon')

    [summary] = train(run)["Summary"]
    resumed = run.checkpoint("last").learner
    assert summary.steps == resumed.schedule_steps == 12 * ITERATION
    assert resumed.adam["step.actor.middle.0.bias"] == 12 * 16
    steps = [row.steps for row in run.metrics()]
    assert steps == sorted(set(steps)) and steps[-1] == summary.steps


def test_an_edited_reward_carries_on_with_a_fresh_scale_and_rate(make_run, train):
    run = make_run()
    train(run, steps=4 * ITERATION)
    old_best = run.checkpoint("best")
    original = run.model.files["reward_function.py"]
    run.replace_reward(run.model.with_reward("def reward_function(params): return 1e-9"))
    train(run, steps=ITERATION)
    last = run.checkpoint("last")
    assert (last.tally.steps, last.learner.schedule_steps) == (5 * ITERATION, ITERATION)
    assert last.learner.reward_scale < 1e-6
    assert run.checkpoint("best").tally == last.tally
    assert run.checkpoint(f"history/{old_best.tally.steps}").tally == old_best.tally
    assert (run.folder / "earlier_rewards" / "1.py").read_bytes() == original


def test_several_tracks_train_together(train):
    reward = "def reward_function(params):\n    print(round(params['track_length']))\n    return 1"
    run = create_run(new_model().with_reward(reward), [load_track("Oval"), load_track("Bean")])
    printed = train(run, steps=1)["Printed"]
    assert {line for message in printed for line in message.lines} == {"21", "26"}


def test_penalties_are_in_a_trials_total(make_run, train):
    run = make_run(track="Switchback")
    train(run, steps=1)
    [trial] = race_best(run, trials=1)
    assert trial.off_track > 0
    assert trial.total_s > 5 * trial.resets + (3 * 60 / 4 if trial.finished else 0)


@pytest.mark.soak
def test_a_camera_model_learns_from_pixels_and_shows_where_it_looks(make_run, train):
    run = make_run(sensor="camera", track="Oval")
    assert run.architecture.sensors.readings_size == 0
    messages = train(run, steps=150_000, film=True)
    assert messages["Metrics"][0].train_progress < 25 and messages["Summary"][0].best_progress > 90
    sight = messages["Frame"][-1].sight
    assert sight.image.shape == sight.saliency.shape == (39, 52, 1) and sight.saliency.max() > 0
    with pytest.raises(InputError, match="differ in their sensors"):
        make_run(start_from=run)


@pytest.mark.parametrize(("algorithm", "steps"), [("clipped_ppo", 250_000), ("sac", 20_000)])
def test_continuous_actions_are_learned(make_run, train, algorithm, steps):
    reward = (
        new_model()
        .sources["reward_function.py"]
        .replace(
            "    global",
            "    assert 1 <= params['speed'] <= 2.5\n    global",
        )
    )
    ends = Action(steering_angle=-20, speed=1), Action(steering_angle=30, speed=2.5)
    model = new_model().with_metadata(
        action_space=Ranges.between(*ends), training_algorithm=algorithm
    )
    [summary] = train(make_run(reward, model=model), steps=steps)["Summary"]
    assert summary.best_progress > 90 and summary.first_lap_seconds


@pytest.mark.soak
def test_boxes_are_dodged_and_checkpoints_can_be_ranked_by_reward(make_run, train):
    run = make_run(model=new_model("object-avoidance"), overrides={"best_model_metric": "reward"})
    messages = train(run, steps=1_200_000)
    rewards = [best.score.reward for best in messages["NewBest"]]
    assert rewards == sorted(rewards) and rewards[0] < 0 and rewards[-1] > 12
    trials = race_best(run, trials=20)
    assert sum(trial.clean_laps for trial in trials) > 40


def test_one_trainer_at_a_time(make_run, train):
    run = make_run()
    with start_training(run, Budget(), pace=1, film=True) as job:
        next(message for message in job if isinstance(message, Frame))
        assert "being trained already" in str(train(run, steps=1)["InputError"][0])


def test_damaged_and_newer_runs_get_a_message(make_run, train):
    run = make_run()
    train(run, steps=1)
    best = run.checkpoint_path("best")
    best.write_bytes(best.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"best\.safetensors is damaged"):
        run.checkpoint("best")
    run.note(format=99)
    with pytest.raises(InputError, match="newer Hairpin"):
        open_run(run.folder)


def test_a_time_limit_cuts_a_slow_iteration_short(make_run):
    run = make_run("def reward_function(params): return sum(range(50_000))")
    with start_training(run, Budget(seconds=0.05)) as job:
        *_, summary = job
    assert summary.stopped_because == "seconds" and 0 < summary.steps < ITERATION
