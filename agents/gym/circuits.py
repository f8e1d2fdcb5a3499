"""What the single and the vector circuit environments share: a fleet, its reward and its spaces."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from agents.garage.actions import Continuous, Ranges
from agents.garage.cars import load_car
from agents.garage.conditions import Conditions
from agents.garage.embedded_line import fitted
from agents.garage.loading import load_model
from agents.garage.metadata import SENSORS
from agents.garage.model import Model, new_model
from agents.garage.settings import Settings
from agents.rewards import reward_source
from agents.training.endless import Supply
from sim.race.fleet import Fleet
from sim.race.params import Params, ParamsBuilder
from sim.race.reward import RewardHost
from sim.race.sensors import READING_LIMIT
from tracks.library import load_track
from tracks.track import Floats
from tracks.validation import require_known, validated

Reward = Callable[[Params], float]
PICTURE_SIZE = (600, 400)


class Circuits:
    """Its arguments are those of `gymnasium.make`. See docs/python.md."""

    def __init__(
        self,
        cars: int,
        track: str | Path | None = None,
        model: str | Path | None = None,
        reward: str | Path | Reward | None = None,
        sensor: str | None = None,
        lidar: str | None = None,
        continuous: bool | None = None,
        car: str | None = None,
        **conditions: Any,
    ) -> None:
        require_known(conditions, ("image", *Conditions.model_fields))
        chosen = _model(model, None if callable(reward) else reward, sensor, lidar, continuous)
        settings = validated(Settings, chosen.settings.model_dump() | conditions)
        self.track = load_track(track) if track else chosen.home_track()
        handling = load_car(car or chosen.car)[1]
        self._model = fitted(chosen, [self.track], handling, settings)
        self._function, self.space = reward if callable(reward) else None, chosen.space
        sensors = chosen.metadata.architecture(chosen.metadata.sensor, settings).sensors
        self._new_fleet = partial(
            Fleet, model=handling, rules=settings.rules(), size=cars, sensors=sensors
        )
        self.fleet, self.supply = self._new_fleet([self.track]), Supply(0)
        self._views: dict[int, Any] = {}

        parts = {
            "image": spaces.Box(0, 255, sensors.image_shape, np.uint8) if sensors.eyes else None,
            "readings": spaces.Box(-READING_LIMIT, READING_LIMIT, (sensors.readings_size,))
            if sensors.readings_size
            else None,
        }
        given: dict[str, spaces.Space[Any]] = {
            name: space for name, space in parts.items() if space is not None
        }
        self._parts = [*given]
        self.observation_space = spaces.Dict(given) if len(given) > 1 else given[self._parts[0]]
        self.action_space: spaces.Space[Any] = (
            spaces.Box(-1, 1, (2,))
            if isinstance(self.space, Continuous)
            else spaces.Discrete(len(self.space.table))
        )

    def begin(self, seed: int) -> None:
        """From episode 0, with the reward's file loaded afresh."""
        if self.track.is_endless:
            self.supply = Supply(seed)
            self.fleet = self._new_fleet(
                self.supply.first_tracks(self.supply.next_track(), len(self.fleet))
            )
        self.fleet.reports["sim_time"] = 0
        self.fleet.reset(seed)
        if self._function:
            self._params, self.rewards = ParamsBuilder(self.fleet), self._call_the_function
        else:
            host = RewardHost(self._model.sources, self.fleet, seed, owns_process=False)
            host.load()
            self.rewards = host.rewards

    def _call_the_function(self) -> Floats:
        assert self._function
        rewards = np.zeros(len(self.fleet))
        for car, params in self._params():
            rewards[car] = float(self._function(params))
        return rewards

    def observe(self, cars: int | slice) -> Any:
        images, readings = self.fleet.observations
        if len(self._parts) > 1:
            return {"image": images[cars].copy(), "readings": readings[cars].copy()}
        return (images if self._parts == ["image"] else readings)[cars].copy()

    def picture(self, index: int) -> NDArray[np.uint8]:
        """From behind this car."""
        from sim.render import palette
        from sim.render.chase import Chase
        from sim.render.scene import Scene, Sprite, object_sprites, rgb_array

        car, objects = self.fleet.cars[index], self.fleet.objects[index]
        track = self.fleet.routes[2 * car["track"]]
        if self._views.get(car["track"], [None])[0] is not track:
            self._views[car["track"]] = track, Chase(track, PICTURE_SIZE)
        poses = np.column_stack([objects[field] for field in ("x", "y", "yaw")])
        scene = Scene(
            [Sprite(car["centre_x"], car["centre_y"], car["yaw"], palette.HERO)],
            objects=object_sprites(poses, self.fleet.rules.traffic),
            seconds=np.inf,  # so that a picture owes nothing to the one before
        )
        return rgb_array(self._views[car["track"]][1].surface(scene))


def _model(
    folder: str | Path | None,
    reward: str | Path | None,
    sensor: str | None,
    lidar: str | None,
    continuous: bool | None,
) -> Model:
    model = load_model(Path(folder)) if folder else new_model()
    if reward:
        model = model.with_reward(reward_source(str(reward)))
    main, *others = model.metadata.sensor
    others = others if lidar is None else [lidar] * (lidar.lower() != "none")
    names = [SENSORS.get(sensor.lower(), sensor) if sensor else main, *others]
    model = model.with_metadata(sensor=names)
    if continuous and isinstance(model.actions, list):
        return model.with_metadata(action_space=Ranges.spanning(model.actions))
    if continuous is False and isinstance(model.actions, Ranges):
        return model.with_metadata(
            action_space=model.space.landmarks, training_algorithm="clipped_ppo"
        )
    return model
