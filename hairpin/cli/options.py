"""Options that several commands share, and the flags that the settings yield."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer
from pydantic import BaseModel

from agents.rewards import TEMPLATES
from tracks.validation import choices, is_switch

Command = TypeVar("Command", bound=Callable[..., None])

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
PngOption = Annotated[Path | None, typer.Option(help="Draw it in this new file.")]
WindowOption = Annotated[bool, typer.Option("--window", help="Show it in a real window.")]
TrackOption = Annotated[str | None, typer.Option(help="A track's name or file.")]
CarOption = Annotated[
    str | None,
    typer.Option(help="v4, v5 or v6, for that DeepRacer version; or a car that you fitted."),
]
SensorOption = Annotated[
    Literal["rays", "camera", "stereo"] | None,
    typer.Option(case_sensitive=False, help="In place of the model's sensors."),
]
TemplateOption = Annotated[
    str | None, typer.Option(help=f"One of our rewards: {', '.join(TEMPLATES)}.")
]


def with_setting_flags(schema: type[BaseModel], *names: str) -> Callable[[Command], Command]:
    """Replace a command's **settings with a flag for each name, or each field if none is named.

    A flag that is not given arrives as None.
    """

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        *parameters, _ = signature.parameters.values()
        for name in names or schema.model_fields:
            field = schema.model_fields[name]
            kind = str if choices(field) else field.annotation
            flag = "--" + name.strip("_").replace("_", "-")
            flags = f"{flag}/--no-{flag[2:]}" if is_switch(field) else flag
            option = typer.Option(
                flags, help=field.description, metavar="|".join(choices(field)) or None
            )
            parameters.append(
                inspect.Parameter(
                    name,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=None,
                    annotation=Annotated[kind, option],
                )
            )
        vars(command)["__signature__"] = signature.replace(parameters=parameters)
        return command

    return decorate


def given(settings: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in settings.items() if value is not None}
