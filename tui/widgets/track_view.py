"""A picture of a track, whole or from behind a car."""

from collections.abc import Callable

from sim.render.chase import Chase
from sim.render.overview import Overview
from sim.render.scene import Pixels, Scene, Size
from tracks.track import Track
from tui.widgets.picture import Picture

Camera = Callable[[Track, Size], Overview | Chase]


class TrackView(Picture):
    def __init__(
        self,
        track: Track | None,
        camera: Camera = Overview,
        overlay: Callable[[Pixels], Pixels] = lambda pixels: pixels,
    ) -> None:
        super().__init__()
        self.track, self.camera, self._overlay = track, camera, overlay
        self._scene = Scene()
        self._view: Overview | Chase | None = None
        self._view_of: object = None

    def swap_camera(self) -> None:
        self.camera = Chase if self.camera is Overview else Overview

    def draw(self, scene: Scene | None = None) -> None:
        self._scene = scene or self._scene
        if not (self.track and (size := self.pixel_size)):
            return
        camera = self.camera if self._scene.cars else Overview  # there is nobody to chase yet
        if self._view is None or self._view_of != (camera, self.track, size):
            self._view, self._view_of = camera(self.track, size), (camera, self.track, size)
        self.show(self._overlay(self._view.draw(self._scene)))

    def on_resize(self) -> None:
        self.draw()
