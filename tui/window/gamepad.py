"""Any gamepad that SDL knows, plugged in before the window opens or after."""

from collections.abc import Callable

import pygame
from pygame._sdl2 import controller

from tui.game.controls import Grip

FULL_SCALE, DEAD_ZONE = 32767, 0.12
BUTTONS = {
    pygame.CONTROLLER_BUTTON_START: "pause",
    pygame.CONTROLLER_BUTTON_BACK: "restart",
    pygame.CONTROLLER_BUTTON_Y: "camera",
}
HELP = [
    ("left stick, d-pad", "Steer with a gamepad"),
    ("right trigger, A", "Its throttle"),
    ("left trigger, B", "Its brake"),
    ("Start, Back, Y", "Pause, restart, and change the camera"),
]


class Gamepads:
    def __init__(self) -> None:
        controller.init()
        self._pads: list[controller.Controller] = []
        self._find()

    def _find(self) -> None:
        known = filter(controller.is_controller, range(controller.get_count()))
        self._pads = [controller.Controller(index) for index in known]

    def notice(self, event: pygame.Event, act: Callable[[str], object]) -> None:
        if event.type in (pygame.CONTROLLERDEVICEADDED, pygame.CONTROLLERDEVICEREMOVED):
            self._find()
        elif event.type == pygame.CONTROLLERBUTTONDOWN and event.button in BUTTONS:
            act(BUTTONS[event.button])

    def joined_with(self, keys: Grip) -> Grip:
        """For each control, whichever is pushed furthest."""
        grips = [keys, *map(_grip_on, self._pads)]
        return Grip(*(max(values, key=abs) for values in zip(*grips, strict=True)))


def _grip_on(pad: controller.Controller) -> Grip:
    def axis(number: int) -> float:
        value = pad.get_axis(number) / FULL_SCALE
        return min(max(abs(value) - DEAD_ZONE, 0) / (1 - DEAD_ZONE), 1) * (1 if value > 0 else -1)

    stick, down = -axis(pygame.CONTROLLER_AXIS_LEFTX), pad.get_button
    arrows = down(pygame.CONTROLLER_BUTTON_DPAD_LEFT) - down(pygame.CONTROLLER_BUTTON_DPAD_RIGHT)
    return Grip(
        arrows or stick * abs(stick) ** 0.5,  # finer near the middle
        max(axis(pygame.CONTROLLER_AXIS_TRIGGERRIGHT), down(pygame.CONTROLLER_BUTTON_A)),
        max(axis(pygame.CONTROLLER_AXIS_TRIGGERLEFT), down(pygame.CONTROLLER_BUTTON_B)),
    )
