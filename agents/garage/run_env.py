"""DeepRacer-for-Cloud's run.env: read the keys that matter here, and write them back."""

import io
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from shlex import quote
from typing import Any, NamedTuple

from agents.garage.conditions import Conditions
from tracks.errors import InputError
from tracks.validation import validated

RUN_ENV_FILE = "run.env"
KEYS = {str(field.alias): name for name, field in Conditions.model_fields.items()}
WORLD = "DR_WORLD_NAME"


class RunEnv(NamedTuple):
    conditions: dict[str, Any]
    """Those that the file gives, under our names."""
    world: str | None
    notes: list[str]
    """What it asks for that will not be done."""


def read_run_env(path: Path, content: bytes) -> RunEnv:
    if not content:
        return RunEnv({}, None, [])
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    text = content.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.")
    for binding in parse_stream(io.StringIO(text, newline=None)):
        line = binding.original.string.strip()
        is_broken = binding.error or (binding.key and binding.value is None)
        if is_broken and any(key in line.upper() for key in (*KEYS, WORLD)):
            raise InputError(f"{path}: cannot read {line!r:.80}. Write it as KEY=value.")
    logging.getLogger("dotenv.main").disabled = True  # any other line is the shell's business
    text = re.sub(r"\$(\w+)", r"${\1}", text)  # dotenv expands only the braced form
    lines = dotenv_values(stream=io.StringIO(text, newline=None)).items()
    given = {key.upper(): value.strip() for key, value in lines if value and value.strip()}

    notes = []
    if "DR_COLLISION_PENALTY" in given:  # the key that DeepRacer-for-Cloud really passes on
        given["DR_EVAL_COLLISION_PENALTY"] = given["DR_COLLISION_PENALTY"]
    if given.get("DR_RACE_TYPE", "").upper() in ("HEAD_TO_MODEL", "F1"):
        notes.append(f"asks for {given['DR_RACE_TYPE']}. Hairpin races bots in its place.")
        given["DR_RACE_TYPE"] = "HEAD_TO_BOT"
    if given.get("DR_EVAL_CHECKPOINT", "").isdigit():
        notes.append(f"asks for checkpoint {given.pop('DR_EVAL_CHECKPOINT')}. Hairpin takes best.")
    if given.get("DR_LOCAL_S3_PRETRAINED", "").lower() == "true":
        notes.append("starts from DeepRacer's weights, which do not travel. See `train --from`.")
    if given.get("DR_TRAIN_MULTI_CONFIG", "").lower() == "true":
        notes.append("has a file for each worker. Hairpin reads this one; repeat --track for more.")
    conditions = validated(Conditions, {key: given[key] for key in given.keys() & KEYS}, str(path))
    return RunEnv(conditions.model_dump(exclude_unset=True), given.get(WORLD), notes)


def run_env_bytes(conditions: Mapping[str, Any], world: str) -> bytes:
    """Quoted, since the file is run by a shell."""
    values = {WORLD: world} | {key: conditions[name] for key, name in KEYS.items()}
    values["DR_COLLISION_PENALTY"] = conditions["collision_penalty"]
    lines = (f"{key}={'' if v is None else quote(str(v))}\n" for key, v in values.items())
    return "".join(lines).encode()
