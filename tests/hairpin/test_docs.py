"""The docs' commands and examples run, and their links and lists are true."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from run import BENCHMARKS, place_of

from agents.garage.model import new_model
from hairpin.cli import app
from sim.race.reference import REFERENCE
from tracks.formats import npy_bytes
from tracks.grid_map import parse_map
from tracks.library import import_track, load_track
from tracks.storage import fill_folder

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(page):
    lines = (
        shlex.split(line, comments=True) for b in blocks(page, "sh") for line in b.splitlines()
    )
    return [words[1:] for words in lines if words[:1] == ["hairpin"] and "HOST:PORT" not in words]


def pages_with(find):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if find(p)], ids=lambda page: page.name
    )


def opens_the_app(words):
    return words[:1] in ([], ["--model"], ["drive"]) or {"--app", "--watch"} & {*words}


@pytest.fixture
def follow(hairpin_here, track_server, make_run, train_here, write_logs, tmp_path):
    """Run a page's commands in order, among whatever files it takes its reader to have."""

    def follow(page, shorten=lambda words: words):
        text, bean = " ".join(map(" ".join, commands(page))), load_track("Bean")
        if "fetch Albert" not in text:
            import_track(track_server / "Albert.npy")
        if "new my-model" not in text:
            fill_folder(tmp_path / "my-model", new_model().files)
        for name in ("my-run", "other-run"):
            if name in text and f"--out {name}" not in text:
                train_here(make_run(track="Bean", out=tmp_path / name), 60_000)
        logs = write_logs(*[[{"end": 0.4}, {}]] * 21, track=bean).rename(tmp_path / "drfc-folder")
        new_model(sensor="camera").save(logs)
        shutil.make_archive("download", "gztar", logs)
        fill_folder(tmp_path / "my-tracks", {"Bean.npy": npy_bytes(bean)})
        for name, content in {
            "my_reward.py": blocks(ROOT / "docs/rewards.md", "python")[0],
            "my-sweep.toml": blocks(ROOT / "docs/sweeps.md", "toml")[0],
            "my_maze.txt": blocks(ROOT / "docs/grid-lab.md", "text")[0],
            "reward.py": "def reward(state, action, next_state):\n    return -1",
        }.items():
            (tmp_path / name).write_text(content)

        for words in commands(page):
            if opens_the_app(words):  # which is the last thing that it checks
                assert "needs a terminal" in hairpin_here(*words, status=2)
            else:
                assert hairpin_here(*shorten(words)).strip()

    return follow


def test_the_readmes_commands_with_a_short_training(follow, tmp_path):
    follow(ROOT / "README.md", lambda words: words + ["--steps", "50000"] * (words[0] == "train"))
    exported = json.loads((tmp_path / "for-deepracer/model/model_metadata.json").read_text())
    assert exported["sensor"] == ["FRONT_FACING_CAMERA"]


@pytest.mark.soak
@pages_with(commands)
def test_a_pages_commands_as_they_are_written(follow, page):
    follow(page)


def test_every_command_in_the_docs_is_well_formed():
    for words in (words for page in PAGES for words in commands(page)):
        command, rest = typer.main.get_command(app), list(words)
        while rest and rest[0] in getattr(command, "commands", ()):
            command = command.commands[rest.pop(0)]
        assert not command.make_context("hairpin", rest).args, words


def test_the_command_lines_page_names_every_command_and_only_real_flags():
    text = (ROOT / "docs/command-line.md").read_text("utf-8")
    root = typer.main.get_command(app)
    everything = [root, *root.commands.values()]
    everything += [c for group in everything[1:] for c in getattr(group, "commands", {}).values()]
    flags = {flag for c in everything for p in c.params for flag in (*p.opts, *p.secondary_opts)}
    assert {*re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)} - flags == {"--help"}
    assert all(f"`{name}" in text for name, command in root.commands.items() if not command.hidden)


def test_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, *others = blocks(ROOT / "docs/python.md", "python")
    assert first in (ROOT / "examples/train_and_drive.py").read_text()  # which test_python.py runs
    exec("\n".join(["import gymnasium, hairpin", *others]), names := {})
    assert names["envs"].reset(seed=0)[0].shape[0] == 1024
    exec(blocks(ROOT / "docs/rewards.md", "python")[0], names)
    assert names["reward_function"]({"all_wheels_on_track": True, "speed": 2}) == 2
    assert parse_map("", blocks(ROOT / "docs/grid-lab.md", "text")[0]).shape == (3, 6)


def test_every_key_of_params_is_described_as_in_the_editor():
    text = (ROOT / "docs/rewards.md").read_text("utf-8")
    for key, (kind, meaning) in REFERENCE.items():
        assert f"| `{key}` | {kind} | {meaning} |" in text


def test_every_benchmark_has_its_table():
    for name in BENCHMARKS:
        page, between = place_of(name)
        assert "|---" in between.search(page.read_text("utf-8"))[0], name


@pages_with(lambda page: "](" in page.read_text("utf-8"))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.M) if anchor else ()
        slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        assert not anchor or anchor in slugs, f"{target}#{anchor}"
