"""Many cars, each on its own track, stepped together."""

from collections.abc import Sequence

import numpy as np

from sim.jit import Records
from sim.race.camera import Camera
from sim.race.cars import LENGTH, WIDTH, Car
from sim.race.geometry import place_cars
from sim.race.lidar import lidar_readings, scan
from sim.race.rays import read_objects, read_rays
from sim.race.referee import start_episodes, step_cars
from sim.race.routes import lay_out, pack
from sim.race.rules import STEP_SECONDS, Rules, Status
from sim.race.sensors import LIDAR_ANGLES, Sensors, blank_observations
from sim.race.shapes import blocks_of
from sim.race.state import CAR_STATE, OBJECT_STATE
from sim.race.traffic import OUTLINE, update_traffic
from tracks.track import Floats, Track

RAYS = Sensors()


class Fleet:
    """Car i drives track i, counting round. A finished car stays parked until `restart`.

    Attributes:
        cars: Each car as it is now.
        objects: Each car's own boxes or bots as they are now, indexed [car, object].
        observations: What each car's sensors read now. Overwritten by every step.
        reports: Each car as the last step judged it: where it stood when it was given its
            command, which is what DeepRacer hands to a reward and writes to its logs.
        reported_objects: The objects at that moment.
        routes: The track, as driven, for each value of a car's `route`.
    """

    def __init__(
        self,
        tracks: Sequence[Track],
        model: Car,
        rules: Rules,
        size: int,
        seed: int = 0,
        sensors: Sensors = RAYS,
    ) -> None:
        places = np.array(rules.traffic.places, float).reshape(-1, 2)  # as a kernel needs them
        rules = rules._replace(traffic=rules.traffic._replace(places=places))
        self.model, self.rules, self.sensors = model, rules, sensors
        self.routes = [route for track in tracks for route in (track, track.reversed())]
        self._layouts = [lay_out(route) for route in self.routes]
        self._blocks = blocks_of(rules.traffic)
        self._build_roads()
        self.cars = np.zeros(size, CAR_STATE)
        self.reports = np.zeros(size, CAR_STATE)
        self.objects = np.zeros((size, rules.traffic.objects), OBJECT_STATE)
        self.reported_objects = self.objects.copy()
        self._outlines = np.zeros((*self.objects.shape, len(OUTLINE), 2))
        self.scans = np.zeros((size, len(LIDAR_ANGLES) if sensors.lidar else 0), np.float32)
        self.observations = blank_observations(sensors, size)
        self._unseen = self.cars["is_unseen"]
        self.cars["track"] = np.arange(size) % len(tracks)
        self.reset(seed)

    def __len__(self) -> int:
        return len(self.cars)

    def reset(self, seed: int) -> None:
        """Begin again from episode 0."""
        self.episodes_started = 0
        self.cars["random_state"] = np.random.SeedSequence(seed).generate_state(
            len(self), np.uint64
        )
        self.cars["done"], self.cars["sim_time"] = True, 0
        self.restart()

    def restart(self) -> None:
        """Start the next episode for every car that has finished."""
        self.episodes_started = start_episodes(
            self.cars, self.episodes_started, self.rules, self.roads.routes, self.roads.sections
        )
        self._update_traffic()
        self.look()

    def step(self, commands: Floats) -> None:
        """`commands` holds a row of (steering in degrees, speed in m/s) for each car."""
        self.drive(commands)
        self.look()

    def drive(self, commands: Floats) -> None:
        """A step that leaves the sensors unread."""
        if commands.shape != (len(self), 2):
            raise ValueError(f"Expected commands of shape {(len(self), 2)}, not {commands.shape}.")
        if self.objects.size:
            self.reported_objects.view(np.uint8)[:] = self.objects.view(np.uint8)  # the quick way
        step_cars(self.cars, self.reports, commands, self.model, self.rules, *self.roads[:2])
        self._update_traffic()

    def look(self, rivals: Records | None = None) -> None:
        """Read the sensors of the cars that have moved. `rivals` are other fleets' cars.

        Each of these kernels is compiled only for a race that needs it.
        """
        cars, sensors, (images, readings) = self.cars, self.sensors, self.observations
        objects, outlines = self.objects, self._outlines
        if rivals is not None and len(rivals):
            objects, outlines = self._with_rivals(rivals)
        if sensors.eyes:
            self._camera.shoot(cars, objects, images)
        else:
            read_rays(cars, self.model, *self.roads, readings)
            if sensors.sees_objects:
                read_objects(cars, outlines, readings)
        if sensors.lidar:
            length, width = self._blocks[:, :2].max(axis=0)
            scan(cars, objects, length, width, self.scans)
            readings[:, -sensors.lidar_size :] = lidar_readings(self.scans, sensors)
        self._unseen[:] = False

    def place(self, poses: Floats) -> None:
        """Put the cars anywhere, in place of a step, and report them as driving there.

        A row holds the nose's x and y, the heading in degrees, and roughly the station.
        """
        cars = self.cars
        place_cars(cars, poses, *self.roads[:2])
        cars["status"], cars["step_seconds"] = Status.IN_PROGRESS, STEP_SECONDS
        self._unseen[:] = True
        if self.objects.size:
            self._update_traffic()
            self.look()
            self.reported_objects[:] = self.objects
        self.reports.view(np.uint8)[:] = cars.view(np.uint8)

    def metres_left(self) -> Floats:
        """To the end of each car's first lap."""
        cars, lengths = self.cars, self.roads.routes["length"]
        return np.asarray(lengths[cars["route"]] + cars["start_station"] - cars["station"])

    def replace_track(self, index: int, track: Track) -> None:
        """The cars on that track are finished, and start on the new one at the next `restart`."""
        both_ways = slice(2 * index, 2 * index + 2)
        self.routes[both_ways] = track, track.reversed()
        self._layouts[both_ways] = map(lay_out, self.routes[both_ways])
        self._build_roads()
        self.cars["done"] |= self.cars["track"] == index

    def _build_roads(self) -> None:
        self.roads = pack(self._layouts)
        if self.sensors.eyes:
            self._camera = Camera(self.sensors, self.routes[::2], self._blocks)

    def _update_traffic(self) -> None:
        if self.objects.size:
            traffic = self.rules.traffic
            update_traffic(self.cars, self.objects, self._outlines, traffic, *self.roads[:2])

    def _with_rivals(self, rivals: Records) -> tuple[Records, Floats]:
        others = np.zeros((len(self), len(rivals)), OBJECT_STATE)
        others["x"], others["y"], others["yaw"] = (
            rivals[f] for f in ("centre_x", "centre_y", "yaw")
        )
        corners = np.array(OUTLINE) @ [LENGTH / 2, WIDTH / 2 * 1j]
        corners = corners * np.exp(1j * others["yaw"])[..., None]
        corners += (others["x"] + 1j * others["y"])[..., None]
        return (
            np.concatenate([self.objects, others], axis=1, dtype=OBJECT_STATE),
            np.concatenate([self._outlines, np.stack([corners.real, corners.imag], -1)], axis=1),
        )
