"""Check values against a pydantic model, with messages for people."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic.fields import FieldInfo

from tracks.errors import InputError, did_you_mean

Schema = TypeVar("Schema", bound=BaseModel)

ANY_CASE = BeforeValidator(lambda word: str(word).strip().lower())


def choices(field: FieldInfo) -> tuple[str, ...]:
    """The words that a setting may take; empty if it takes a number or a switch."""
    return get_args(field.annotation) if get_origin(field.annotation) is Literal else ()


def is_switch(field: FieldInfo) -> bool:
    return field.annotation in (bool, bool | None)


def require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"There is no setting called {name}.{did_you_mean(name, known)}")


def validated(schema: type[Schema], values: Mapping[str, Any], source: str = "") -> Schema:
    """Raises InputError, with a line for each bad value that starts with `source`."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        lines = []
        for problem in error.errors()[:10]:
            place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in problem["loc"])
            cause = (
                problem["msg"].replace("Input should", "It should").removeprefix("Value error, ")
            )
            found = "is missing. Add it" if problem["type"] == "missing" else None
            found = found or f"is {problem['input']!r:.60}. {cause}"
            sentence = f"{place.lstrip('.')} {found}" if place else cause
            lines.append(f"{source}{': ' if source else ''}{sentence}.")
        raise InputError("\n".join(lines)) from None
