"""Reward functions to start from. Each is a file that DeepRacer accepts as it is."""

from pathlib import Path
from typing import Any

from tracks.errors import InputError

TEMPLATES = {
    "starter": "Metres gained, less a fine for leaving the road",
    "centre-line": "More, the nearer to the centre line",
    "stay-inside": "Keep every wheel on the road",
    "no-zigzag": "Metres gained, with smooth steering",
    "object-avoidance": "Metres gained, in the lane that the next box leaves free",
    "head-to-bot": "Metres gained, with room to spare for the bots",
    "generalist": "Metres gained, and a heavy fine: for roads never seen before",
    "playbook": "Follow this track's racing line: nine parts, from a top-1% entry",
}
TEMPLATE_RACES: dict[str, dict[str, Any]] = {
    "object-avoidance": {"race_type": "OBJECT_AVOIDANCE", "randomize_obstacle_locations": True},
    "head-to-bot": {"race_type": "HEAD_TO_BOT", "randomize_bot_car_locations": True},
}
"""The settings that a new model takes with the template."""


def template_name(name: str) -> str:
    key = name.strip().lower().replace("_", "-").replace(" ", "-")
    key = key.replace("center", "centre").replace("zig-zag", "zigzag")
    if key not in TEMPLATES:
        raise InputError(f"No template is called {name}. Choose from {', '.join(TEMPLATES)}.")
    return key


def reward_source(name_or_path: str, folder: Path = Path()) -> str:
    """A template's, or that of a .py file, which may be given relative to `folder`."""
    from sim.usercode.source import decode
    from tracks.storage import read_file

    if not name_or_path.lower().endswith(".py"):
        return template_source(name_or_path)
    path = folder / Path(name_or_path).expanduser()
    return decode(path, read_file(path))


def template_source(name: str) -> str:
    file = template_name(name).replace("-", "_") + ".py"
    return (Path(__file__).parent / "templates" / file).read_text("utf-8")
