"""Watch training in the window."""

from agents.processes.news import Preparing
from agents.processes.worker import Channel
from agents.runs.run import Run
from agents.training import messages
from sim.render.lettering import Captions
from sim.render.palette import FAINT, HERO, TEXT
from tui.game.viewing import Key
from tui.train.film import Film, cameras_for
from tui.train.pacing import Pacing
from tui.window.display import opened

KEYS = (
    Key("space", "pause", "", "Pause, or carry on"),
    Key("+,=", "faster", "", "Train faster"),
    Key("-", "slower", "", "Train slower"),
    Key("f", "flat_out", "", "Train flat out, or go back to watching"),
    Key("c", "camera", "", "The whole circuit, behind a car, or its camera"),
    Key("n", "next_car", "", "Follow another car"),
)


def serve(channel: Channel, run: Run, pace: float) -> None:
    title = f"{run.record.model} on {run.record.tracks[0]}"
    if not (display := opened(channel, title, KEYS)):
        return
    film, pacing, cameras = Film(run), Pacing(), list(cameras_for(run))
    pacing.follow(pace)
    news, best = "Starting…", ""

    def act(action: str) -> None:
        if action == "camera":
            cameras.append(cameras.pop(0))
        elif action == "next_car":
            film.follow_next()
            channel.send(messages.Follow(film.followed))
        else:
            pacing.act(action)
            film.skip_ahead()
            channel.send(messages.Pace(pacing.now))

    for seconds in display.frames():
        for _ in display.events(act):
            pass
        for message in display.messages():
            film.receive(message)
            match message:
                case messages.Pace(times):
                    pacing.follow(times)
                case messages.Follow(car):
                    film.followed = car
                case Preparing(stage):
                    news = f"{stage}…"
                case messages.Progress(steps, trained):
                    news = f"{steps:,} steps · {trained:.0f} s"
                case messages.NewBest(score):
                    best = f" · best {score}"
        film.advance(seconds, pacing.now)
        status = [(news + best, TEXT), (f"   {pacing}", HERO), ("   F1 help", FAINT)]
        scene = film.scene(seconds) if film.has_begun else None
        display.draw(cameras[0], run.tracks[0], scene, Captions(bottom=[status]))
