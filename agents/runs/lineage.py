"""The user's runs as a family tree: list, compare, rename, clone and delete them."""

import difflib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from agents.rewards.line_block import with_block_folded
from agents.runs.new_run import claim_folder
from agents.runs.run import LOCK_FILE, RUN_ENTRIES, Budget, Run, open_run, run_folders
from tracks.errors import InputError
from tracks.storage import require_file_name

MAX_INDENT = 8
RESULT_NAMES = ("Track", "Steps", "Best", "Since", "State")


class Branch(NamedTuple):
    run: Run
    parent: Run | None
    twigs: str
    """The lines that join it to its parent."""


def family_tree() -> tuple[list[Branch], list[str]]:
    """The newest family first, each run below its parent; and why any run could not be opened."""
    runs, problems = {}, []
    for folder in run_folders():
        try:
            runs[folder] = open_run(folder)
        except InputError as error:
            problems.append(str(error))
    children = defaultdict(list)
    for run in runs.values():
        # A parent is older than its child, unless a new run has taken a deleted one's folder.
        parent = runs.get(run.parent_folder or run.folder)
        is_parent = parent and parent.record.created < run.record.created
        children[run.parent_folder if is_parent else None].append(run)
    for family in children.values():
        family.sort(key=lambda run: run.record.created)

    branches: list[Branch] = []
    stack = [(Branch(run, None, ""), "") for run in children[None]]
    while stack:
        branch, stem = stack.pop()
        branches.append(branch)
        for place, child in enumerate(reversed(children[branch.run.folder])):
            twig, below = ("├ ", "│ ") if place else ("└ ", "  ")
            stack.append(
                (Branch(child, branch.run, stem + twig), (stem + below)[-2 * MAX_INDENT :])
            )
    return branches, problems


def results_of(run: Run) -> tuple[str, ...]:
    """As RESULT_NAMES."""
    record, standing = run.record, run.record.standing
    state = "converged" if standing.converged else record.stopped_because or "not stopped"
    return (
        ", ".join(record.tracks),
        f"{standing.steps / 1e6:.2f}M",
        str(standing.best) if standing.steps else "–",
        f"{standing.best_iterations_back:,}",
        state if state not in Budget.model_fields else "finished",
    )


def differences(old: Run, new: Run) -> Iterator[str]:
    """As the lines of a unified diff: first what the runs were given, then their files."""
    texts = [_texts(run) for run in (old, new)]
    for name in texts[0] | texts[1]:
        before, after = (text.get(name, "").splitlines() for text in texts)
        if lines := list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:]:
            yield f"=== {name}"
            yield from lines


def _texts(run: Run) -> dict[str, str]:
    record, model = run.record, run.model
    given = record.model_dump(include={"tracks", "car", "sensor", "seed"}) | record.overrides
    texts = {
        "run": "\n".join(f"{key}: {value}" for key, value in given.items()),
        **{name: with_block_folded(text) for name, text in model.sources.items()},
    }
    actions = model.actions
    texts["actions"] = "\n".join(map(str, actions if isinstance(actions, list) else [actions]))
    for name, content in model.files.items():
        if name.endswith(".json"):
            values = model.values(name).items()
            texts[name] = "\n".join(f"{k}: {v}" for k, v in values if k != "action_space")
        texts.setdefault(name, content.decode("utf-8-sig", errors="replace"))
    return texts


def rename(run: Run, name: str) -> None:
    """Its folder stays, so that its children and any script still find it."""
    _require_free(name, run)
    with run.locked():
        run.record = open_run(run.folder).record
        run.note(label=name)


def clone(run: Run, name: str | None = None) -> Run:
    """A whole copy, as a child of `run`."""
    if name:
        _require_free(name)
    with run.locked():
        record = open_run(run.folder).record
        copy = Run(claim_folder(f"{record.model}-{record.tracks[0]}"), record)
        try:
            for entry in (run.folder / e for e in RUN_ENTRIES if e not in ("run.json", LOCK_FILE)):
                if entry.exists():
                    copier = shutil.copytree if entry.is_dir() else shutil.copy
                    copier(entry, copy.folder / entry.name)
            copy.note(label=name, started_from=run.reference, created=datetime.now(UTC))
        except BaseException:
            shutil.rmtree(copy.folder, ignore_errors=True)
            raise
    return copy


def delete(run: Run) -> None:
    """Any file that the user has put beside the run's own stays, and so does its folder."""
    with run.locked():
        for entry in (run.folder / name for name in RUN_ENTRIES if name != LOCK_FILE):
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink(missing_ok=True)
    (run.folder / LOCK_FILE).unlink(missing_ok=True)
    run.link.unlink(missing_ok=True)
    with suppress(OSError):
        run.folder.rmdir()


def _require_free(name: str, owner: Run | None = None) -> None:
    require_file_name(name)
    for other, _, _ in family_tree()[0]:
        is_other = owner is None or other.folder != owner.folder
        if is_other and name.casefold() in (other.name.casefold(), other.folder.name.casefold()):
            raise InputError(f"Another run is already called {name}. Choose another name.")
