"""Run the benchmarks, and write each one's table between its markers in the docs."""

import argparse
import os
import re
import tempfile
from pathlib import Path

import app
import game
import generalist
import grid
import gymnasium_envs
import hour
import kinds
import league
import newcomer
import playbook
import probe
import shares
import speed
import sweeps
import teaching
import wide
import workshop
from common import MissingError, Setup, hairpin

DOCS = Path(__file__).parents[1] / "docs"
GROUPS = {
    "speed": [
        *(speed.training, speed.camera, shares.shares, wide.training_on, wide.commands_on),
        *(wide.start_up, app.app, game.game, gymnasium_envs.environments, sweeps.sweeps),
        *(grid.tabular, workshop.lines, workshop.logs),
    ],
    "learning": [
        *(kinds.kinds, kinds.real_model, playbook.playbook, playbook.carrying, probe.probe),
        *(newcomer.newcomer, teaching.teaching, league.league, generalist.generalists),
        generalist.costs,
    ],
    "hour": [hour.hour],
}
BENCHMARKS = {function.__name__: function for group in GROUPS.values() for function in group}


def place_of(name):
    """The page with its markers, and a pattern for what lies between them."""
    between = re.compile(rf"(?<=<!-- bench {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    [page] = [page for page in DOCS.glob("*.md") if between.search(page.read_text("utf-8"))]
    return page, between


def main(names, setup):
    for name in names:
        page, between = place_of(name)
        print(f"\n{name}, for {page.name}", flush=True)
        with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
            try:
                hairpin("train", "--steps", 1)  # so that nothing is timed while it compiles
                table = BENCHMARKS[name](setup)
            except MissingError as error:
                print(f"Skipped: {error}.")
                continue
        repeats = "One seed." if len(setup.seeds) == 1 else f"Medians of {len(setup.seeds)}."
        text = "\n".join([*table.lines, "", table.note or repeats, ""])
        page.write_text(between.sub(lambda _, text=text: text, page.read_text("utf-8"), 1), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"Default: all of {', '.join(GROUPS | BENCHMARKS)}")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--data", type=Path, help="A folder as for HAIRPIN_TEST_DATA")
    parser.add_argument("--peer-python", help="One with the peers that `make bench` installs")
    args = parser.parse_args()
    if unknown := set(args.only) - set(GROUPS | BENCHMARKS):
        parser.error(f"no benchmark is called {min(unknown)}")
    chosen = [
        function.__name__
        for name in args.only or GROUPS
        for function in GROUPS.get(name) or [BENCHMARKS[name]]
    ]
    main(
        chosen, Setup(range(1, args.seeds + 1), args.data and args.data.resolve(), args.peer_python)
    )
