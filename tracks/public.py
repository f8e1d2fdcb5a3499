"""The public DeepRacer tracks, which are downloaded on request and never shipped."""

import csv
import hashlib
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tracks.errors import InputError
from tracks.storage import MAX_FILE_BYTES

SOURCE = (
    "https://raw.githubusercontent.com/aws-deepracer-community/deepracer-simapp/"
    "01f5f015fd852f952b351643898d4beb4f36494b/bundle/routes"
)


class PublicTrack(NamedTuple):
    name: str
    length_m: float
    sha256: str


@cache
def catalog() -> dict[str, PublicTrack]:
    """Keyed by the name in lower case."""
    lines = (Path(__file__).parent / "data" / "public.csv").read_text("utf-8").splitlines()
    rows = csv.reader(lines[1:])
    return {name.casefold(): PublicTrack(name, float(length), sha) for name, length, sha in rows}


def download(track: PublicTrack) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen  # slow to import

    url = f"{os.environ.get('HAIRPIN_TRACKS_URL', SOURCE).rstrip('/')}/{track.name}.npy"
    try:
        with urlopen(url, timeout=15) as response:
            content: bytes = response.read(MAX_FILE_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"Could not download {url}: {getattr(error, 'reason', error)}. Check your connection, "
            "or get the file another way and add it with `hairpin tracks import`."
        ) from None
    if hashlib.sha256(content).hexdigest() != track.sha256:
        raise InputError(f"{url} does not match its checksum, so it was not kept. Try again.")
    return content
