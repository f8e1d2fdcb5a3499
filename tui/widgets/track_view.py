"""A picture of a track, whole or from a car."""

from collections.abc import Callable, Sequence

from sim.render.overview import Overview
from sim.render.scene import Pixels, Scene, Size, View
from tracks.track import Track
from tui.widgets.picture import Picture

Camera = Callable[[Track, Size], View]


class TrackView(Picture):
    def __init__(
        self,
        track: Track | None,
        cameras: Sequence[Camera] = (Overview,),
        overlay: Callable[[Pixels], Pixels] = lambda pixels: pixels,
    ) -> None:
        super().__init__()
        self.track, self._cameras, self._overlay = track, cameras, overlay
        self.camera = cameras[0]
        self._scene = Scene()
        self._view: View | None = None
        self._view_of: object = None

    def next_camera(self) -> None:
        self.camera = self._cameras[(self._cameras.index(self.camera) + 1) % len(self._cameras)]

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
