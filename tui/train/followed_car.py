"""What one training car sees and does, and what the rewards print."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Log

from sim.race.cars import Car
from sim.race.sensors import Sensors
from sim.render.lens import draw_sight
from sim.render.ray_view import draw_rays, draw_scan
from tui.train.film import Film
from tui.widgets.bars import Readout, gauge, short, steering_gauge
from tui.widgets.picture import Picture

MAX_LOG_LINES = 500


class FollowedCar(Container):
    def __init__(self, car: Car, sensors: Sensors) -> None:
        super().__init__(classes=("", "camera", "camera stereo")[len(sensors.eyes)])
        self.set_class(bool(sensors.lidar), "lidar")
        self._car, self._sensors = car, sensors
        self._sight, self._scan = Picture(id="sight"), Picture(id="scan")
        self._telemetry = Readout(id="telemetry")
        self._log = Log(max_lines=MAX_LOG_LINES, id="printed")

    def compose(self) -> ComposeResult:
        titles = "What the car sees", "Lidar", "Followed car", "Printed by the reward"
        panels = self._sight, self._scan, self._telemetry, self._log
        if self._sensors.eyes:
            self._sight.border_subtitle = "orange sways its choice"
        for panel, title in zip(panels, titles, strict=True):
            panel.border_title = title
            yield panel.add_class("panel")

    def print(self, lines: Sequence[str]) -> None:
        self.add_class("printing")
        self._log.write_lines(lines)

    def draw(self, film: Film) -> None:
        if not (size := self._sight.pixel_size):
            return
        background = self.background_colors[1].rgb
        if not self._sensors.eyes:
            self._sight.show(draw_rays(film.rays(), size, background))
        elif sight := film.sight():
            self._sight.show(draw_sight(*sight, size, background))
        if size := self._scan.pixel_size:
            self._scan.show(draw_scan(film.scan(), size, background))
        now, car = film.telemetry(), self._car
        width = max(self._telemetry.size.width - 18, 4) // 2 * 2 + 1
        speed = gauge(
            now["velocity"] / car.max_speed, width, "$primary", now["speed"] / car.max_speed
        )
        steering = steering_gauge(now["steering_angle"] / car.max_steering, width)
        lines = [
            ("speed", f"{now['velocity']:.1f} m/s", speed),
            ("steer", f"{now['steering_angle']:+.0f}°", steering),
            ("lap", f"{now['progress']:.0f}%", gauge(now["progress"] / 100, width, "$success")),
            ("reward", short(now["reward"]), Content()),
            ("episode", f"{now['episode']:.0f}", Content()),
        ]
        self._telemetry.show(
            Content("\n").join(
                Content.assemble((f"{name:<8}", "$secondary"), f"{value:>7} ", bar)
                for name, value, bar in lines
            )
        )
