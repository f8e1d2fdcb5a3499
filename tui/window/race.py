"""Drive a race in the window, or watch one."""

import time

import pygame

from agents.processes.worker import Channel
from agents.racing.choices import load_preferences
from agents.racing.messages import Finished, Unrecorded
from agents.racing.plan import RacePlan
from agents.racing.results import RESULT_COLUMNS, result_rows
from agents.racing.starting import start_steward
from sim.render.lettering import Captions, Line
from sim.render.palette import FAINT, HERO, TEXT
from tracks.errors import InputError
from tui.game.controls import Grip
from tui.game.playback import Playback
from tui.game.session import Session
from tui.window import gamepad
from tui.window.display import Display, opened

DRIVING_HELP = [("arrows, w a s d", "Drive"), ("space", "Stop")]
AFTERWARDS = Captions(bottom=[[("r starts again · escape closes", HERO)]])


def serve(channel: Channel, race: RacePlan | Finished) -> None:
    plan = race.plan if isinstance(race, Finished) else race
    keys = Playback.KEYS if isinstance(race, Finished) else Session.KEYS
    if not (display := opened(channel, str(plan.board), keys)):
        return
    if isinstance(race, Finished):
        _watch(display, Playback(race))
    else:
        with start_steward(plan) as job:
            _drive(channel, display, Session(plan, job, load_preferences()))


def _drive(channel: Channel, display: Display, session: Session) -> None:
    pads = gamepad.Gamepads()
    sheet: list[Line] = []
    display.more_help = DRIVING_HELP + gamepad.HELP
    for seconds in display.frames():
        for event in display.events(session.act):
            pads.notice(event, session.act)
            if event.type == pygame.KEYDOWN:
                session.press(pygame.key.name(event.key), time.monotonic())
        session.advance(seconds * (not display.shows_help), pads.joined_with(Grip.on(display.held)))
        while session.complaints:
            channel.send(Unrecorded(session.complaints.pop()))
        if session.failure:
            raise InputError(session.failure)
        if not session.finished:
            sheet = []
        elif not sheet:
            channel.send(session.finished)
            sheet = _results(session.finished)

        if not session.recording:
            display.draw(
                session.camera, session.plan.track, None, Captions([[(session.loading, TEXT)]])
            )
            continue
        scene = session.scene(seconds)
        scene.banner *= not sheet
        captions = AFTERWARDS if sheet else session.captions()
        display.draw(session.camera, session.plan.track, scene, captions, sheet)


def _watch(display: Display, playback: Playback) -> None:
    results = _results(playback.finished)
    for seconds in display.frames():
        for _ in display.events(playback.act):
            pass
        playback.advance(seconds)
        captions, sheet = (AFTERWARDS, results) if playback.has_ended else (playback.captions(), [])
        display.draw(playback.camera, playback.plan.track, playback.scene(seconds), captions, sheet)


def _results(finished: Finished) -> list[Line]:
    rows = [[(cell, TEXT) for cell in row] for row in result_rows(finished.results)]
    return [[(name, FAINT) for name in RESULT_COLUMNS], *rows]
