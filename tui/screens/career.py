"""Career: the challenges, and the medals won."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Footer, OptionList, Static

from agents.career import progress
from agents.career.challenges import CHALLENGES
from agents.career.tasks import Challenge, Driving, GridWorld, Medal, Training
from agents.racing.choices import load_preferences
from sim.render.scene import Scene
from tui.career.medals import judge, stars, targets
from tui.screens.page import Page
from tui.widgets.bars import TitleBar
from tui.widgets.track_view import TrackView

KINDS = {Driving: "You drive", GridWorld: "A robot learns", Training: "A car learns"}


class Career(Page):
    HELP = """
    Take the challenges in order, and each explains the next. You can play any of them at any time,
    and as often as you like. Your best medal and your latest work are kept.

    A learner's budget counts its steps, and never seconds, so a slow computer is no handicap.
    """
    AUTO_FOCUS = "OptionList"
    BINDINGS = [
        Binding("p", "play", "Play", key_display="enter", tooltip="Play this challenge"),
        Binding("h", "hint", "Hint", tooltip="Show its hint"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._list = OptionList(compact=True)
        self._bests: dict[str, progress.Best] = {}

    def compose(self) -> ComposeResult:
        yield TitleBar("Career")
        with Horizontal():
            yield self._list
            with VerticalScroll(id="about", can_focus=False):
                yield Static()
                yield TrackView(None)
        yield Footer(compact=True)

    @property
    def _challenge(self) -> Challenge:
        return CHALLENGES[self._list.highlighted or 0]

    def _medal(self, challenge: Challenge) -> Medal:
        return self._bests[challenge.key].medal if challenge.key in self._bests else Medal.NONE

    def on_screen_resume(self) -> None:
        before = self._medal(self._challenge)
        with self.app.complaining():
            self._bests = progress.bests()
        medals, place = [*map(self._medal, CHALLENGES)], self._list.highlighted
        if place is None or medals[place] > before:
            place = medals.index(Medal.NONE) if Medal.NONE in medals else place or 0
        self._list.set_options(
            Content.assemble(
                (f"{number:>2} ", "$secondary"), f"{challenge.title:<21}", stars(medal)
            )
            for number, (challenge, medal) in enumerate(
                zip(CHALLENGES, medals, strict=True), start=1
            )
        )
        self._list.highlighted, most = place, Medal.GOLD * len(CHALLENGES)
        standing = Content.styled(f"{sum(medals)} of {most} ★", "bold $accent")
        self.query_one(TitleBar).set(f"· {progress.rank(sum(medals), most)}", standing)
        self._describe()

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    def on_option_list_option_selected(self) -> None:
        self.action_play()

    def _describe(self, with_hint: bool = False) -> None:
        challenge, task = self._challenge, self._challenge.task
        budget = "" if isinstance(task, Driving) else f", in {task.steps:,} steps"
        parts = [
            Content.assemble(
                (challenge.title, "bold"), (f"\n{KINDS[type(task)]}{budget}", "$secondary")
            ),
            Content(challenge.brief),
            Content("\n").join(targets(challenge)),
        ]
        if best := self._bests.get(challenge.key):
            moral = f"\n{challenge.moral}" * bool(best.medal)
            parts.append(
                Content.assemble(f"Your best: {challenge.shown(best.score)}", (moral, "$success"))
            )
        if with_hint:
            parts[3:] = [Content.styled(challenge.hint, "$accent")]
        self.query_one("#about Static", Static).update(Content("\n\n").join(parts))
        view = self.query_one(TrackView)
        view.display = is_shown = isinstance(task, Driving) or (
            isinstance(task, Training) and not task.form
        )
        if is_shown and not isinstance(task, GridWorld):
            view.track = task.track
            view.draw(Scene())

    def action_hint(self) -> None:
        self._describe(with_hint=True)

    def action_play(self) -> None:
        from tui.career.grid_challenge import GridChallenge
        from tui.career.training_challenge import TrainingChallenge
        from tui.screens.drive import Drive

        challenge, task = self._challenge, self._challenge.task
        if isinstance(task, Driving):
            plan = task.plan(load_preferences().name)
            self.app.push_screen(
                Drive(plan, lambda race: judge(self.app, challenge, task.score(race)))
            )
        elif isinstance(task, GridWorld):
            self.app.push_screen(GridChallenge(challenge, task))
        else:
            self.app.push_screen(TrainingChallenge(challenge, task))
