"""Find a model's files in a folder."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from agents.garage.model import HYPERPARAMETERS_FILE, METADATA_FILE, Model, new_model
from agents.garage.run_env import RUN_ENV_FILE
from agents.rewards import template_source
from sim.usercode.faults import REWARD_FILE, RewardError
from sim.usercode.source import imports, parse
from tracks.errors import InputError
from tracks.storage import read_file

PLACES = ("", "custom_files", "model", "ip")
"""Where in a folder the files may lie: DeepRacer-for-Cloud keeps them in the last three."""


def load_model(path: Path, template: str | None = None) -> Model:
    """From a folder, or from a reward file with whichever of the other files lie beside it.

    A `template` takes the place of its reward.
    """
    path = path.expanduser()
    if not path.exists():
        raise InputError(f"{path}: no such folder. Make a model with `hairpin new DIR`.")
    folder = path if path.is_dir() else path.parent
    present, files = _files_of(folder), {}
    home = folder.resolve()
    name = (home.parent if home.name.lower() == "custom_files" else home).name
    if path.is_file() and path.suffix.lower() == ".py":
        present[REWARD_FILE], files = path, dict(new_model().files)
        name = name if path.name.lower() == REWARD_FILE else path.stem
    if template:
        files[REWARD_FILE] = template_source(template).encode()
    for file in (REWARD_FILE, METADATA_FILE, HYPERPARAMETERS_FILE, RUN_ENV_FILE):
        if file in present and not (template and file == REWARD_FILE):
            files[file] = read_file(present[file])
        elif file not in files and file in (REWARD_FILE, METADATA_FILE):
            remedy = "`hairpin new DIR` writes one to start from."
            if file == REWARD_FILE and METADATA_FILE in present:
                remedy = "Add it, or name one of ours with --template."
            raise InputError(f"{folder} has no {file}. {remedy}")
    model = _with_imported_files(Model(name, files, folder, present), present)
    _ = model.metadata, model.settings
    return model


def _with_imported_files(model: Model, present: Mapping[str, Path]) -> Model:
    for file, text in model.sources.items():
        with suppress(RewardError):  # a syntax error is reported when the reward is checked or run
            for module, _ in imports(parse(file, text)):
                sibling = present.get(f"{module}.py".lower())
                if sibling and sibling.stem == module and f"{module}.py" not in model.files:
                    extended = model.with_file(f"{module}.py", read_file(sibling))
                    return _with_imported_files(extended, present)
    return model


def _files_of(folder: Path) -> dict[str, Path]:
    """By name in lower case. A file in one of PLACES hides any of its name in a later one."""
    paths = [file for place in reversed(PLACES) for file in sorted((folder / place).glob("*"))]
    if folder.resolve().name.lower() == "custom_files":
        paths.insert(0, folder.resolve().with_name(RUN_ENV_FILE))
    return {file.name.lower(): file for file in paths if file.is_file()}
