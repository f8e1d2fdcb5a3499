"""The error that every layer raises for a mistake that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Its message gives the file, the place, the cause and the remedy, and is shown as it is."""


def in_words(error: object) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'hairpin'}: {error.strerror or error}."
    return str(error)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choices, with a leading space; empty if none is near."""
    spellings = {choice.casefold(): choice for choice in choices}
    near = [spellings[match] for match in get_close_matches(word.casefold(), spellings)]
    return f" Did you mean {' or '.join(near)}?" if near else ""
