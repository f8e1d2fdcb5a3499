import statistics

import pytest
from hour import SAMPLES, train_in_the_app

from agents.runs import reels


@pytest.mark.soak
def test_an_hour_of_training_keeps_memory_flat_and_the_folder_small():
    run, memory, folder = train_in_the_app(3600)
    early, late = (statistics.median(part) for part in (memory[4:10], memory[-SAMPLES // 10 :]))
    assert late < 1.05 * early and max(folder) < 200
    assert run.record.standing.seconds > 3500


def test_a_runs_episodes_and_history_are_thinned_as_it_grows(make_run, train_here, monkeypatch):
    monkeypatch.setattr(reels, "MAX_BYTES", 200_000)
    run = train_here(make_run(overrides={"fleet_size": 64}), 150_000)
    kept = reels.reel_files(run.reels)
    assert sum(file.stat().st_size for file in kept) < 210_000 or len(kept) == 2
    assert int(kept[0].stem) < 20_000 and int(kept[-1].stem) > 100_000
    assert len(list(run.folder.glob("checkpoints/history/*"))) <= 12 < len(run.metrics())
