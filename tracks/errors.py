"""The error that every layer raises for a mistake that the user can mend."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Its message gives the file, the place, the cause and the remedy, and is shown as it is."""


def in_words(error: object) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'hairpin'}: {error.strerror or error}.{_remedy(error)}"
    return str(error)


def _remedy(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return " Free some space, and try again."
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return " Choose a place that you may write to. HAIRPIN_HOME moves Hairpin's own data."
    return ""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choices, with a leading space; empty if none is near."""
    spellings = {choice.casefold(): choice for choice in choices}
    near = [spellings[match] for match in get_close_matches(word.casefold(), spellings)]
    return f" Did you mean {' or '.join(near)}?" if near else ""
