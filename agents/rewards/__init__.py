"""Reward functions to start from. Each is a file that DeepRacer accepts as it is."""

from pathlib import Path

from tracks.errors import InputError

TEMPLATES = {
    "starter": "Metres gained, less a fine for leaving the road",
    "centre-line": "More, the nearer to the centre line",
    "stay-inside": "Keep every wheel on the road",
    "no-zigzag": "Metres gained, with smooth steering",
}


def template_source(name: str) -> str:
    key = name.strip().lower().replace("_", "-").replace(" ", "-")
    key = key.replace("center", "centre").replace("zig-zag", "zigzag")
    if key not in TEMPLATES:
        raise InputError(f"No template is called {name}. Choose from {', '.join(TEMPLATES)}.")
    return (Path(__file__).parent / "templates" / f"{key.replace('-', '_')}.py").read_text("utf-8")
