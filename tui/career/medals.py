"""Award a medal, and show it."""

from typing import TYPE_CHECKING

from textual.content import Content

from agents.career.progress import enter_score
from agents.career.tasks import Challenge, Medal

if TYPE_CHECKING:
    from tui.app import HairpinApp

METALS = ("$secondary", "#e09058", "#d0d8e8", "#ffcc28")


def stars(medal: Medal) -> Content:
    return Content.assemble(("★" * medal, METALS[medal]), ("·" * (Medal.GOLD - medal), METALS[0]))


def targets(challenge: Challenge) -> list[Content]:
    return [
        stars(medal) + f" {challenge.shown(target)}"
        for medal, target in zip(list(Medal)[1:], challenge.targets, strict=True)
    ]


def judge(app: "HairpinApp", challenge: Challenge, score: float | None) -> Content:
    """Keep the score, and say what it has won."""
    with app.complaining():
        if score is not None:
            enter_score(challenge, score)
    medal = challenge.medal(score)
    name = f"{medal.name.title()}!" if medal else "No medal yet."
    verdict = stars(medal) + Content.styled(
        f" {name} {challenge.shown(score).capitalize()}.", "bold"
    )
    if medal < Medal.GOLD:
        verdict += (
            f" {Medal(medal + 1).name.title()} needs {challenge.shown(challenge.targets[medal])}."
        )
    return verdict + Content.styled(f"\n{challenge.moral}" * bool(medal), "$success")
