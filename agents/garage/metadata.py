"""What model_metadata.json says."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from agents.deep.architecture import SHALLOW, Architecture, Head, architecture_of
from agents.garage.actions import MAX_ACTIONS, MIN_ACTIONS, Action, Ranges, space_of
from agents.garage.settings import Settings
from sim.race.sensors import EYES, LIDARS, Sensors
from tracks.errors import InputError
from tracks.validation import ANY_CASE, validated

SENSORS = {"rays": "RAYS", "camera": "FRONT_FACING_CAMERA", "stereo": "STEREO_CAMERAS"}
Network = Literal[
    "DEEP_CONVOLUTIONAL_NETWORK_SHALLOW",
    "DEEP_CONVOLUTIONAL_NETWORK",
    "DEEP_CONVOLUTIONAL_NETWORK_DEEP",
]
Algorithm = Literal["clipped_ppo", "sac"]


def _one_camera_and_any_lidar(names: list[str]) -> list[str]:
    names = [name.strip().upper() for name in names]
    mains, lidars = ([name for name in names if name in kind] for kind in (EYES, LIDARS))
    if len(mains) != 1 or len(lidars) > 1 or len(mains + lidars) != len(names):
        raise ValueError(f"List one of {', '.join(EYES)}, and at most one of {', '.join(LIDARS)}")
    return mains + lidars


SensorNames = Annotated[
    list[str],
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
    AfterValidator(_one_camera_and_any_lidar),
]


class LidarConfig(BaseModel):
    num_sectors: Annotated[
        Literal[1, 2, 4, 8, 16, 32, 64],
        BeforeValidator(lambda v: int(v) if str(v).isdigit() else v),
    ] = 8
    num_values_per_sector: int = Field(8, ge=1, le=100)
    clipping_dist: float = Field(2.0, ge=0.15, le=12)


class Metadata(BaseModel):
    action_space: list[Action] | Ranges
    sensor: SensorNames = [SENSORS["camera"]]
    lidar_config: LidarConfig = Field(default_factory=lambda: LidarConfig.model_validate({}))
    neural_network: Annotated[Network, BeforeValidator(lambda v: str(v).strip().upper())] = Field(
        SHALLOW
    )
    training_algorithm: Annotated[Algorithm, ANY_CASE] = "clipped_ppo"
    version: float = Field(1, allow_inf_nan=False)
    track: Annotated[str | None, BeforeValidator(lambda v: v if isinstance(v, str) else None)] = (
        None
    )
    """Hairpin's own key: the name or file of the track that the model was made for."""

    def architecture(self, sensor: list[str], settings: Settings) -> Architecture:
        """With these sensors, which may be other than the file's."""
        main, *lidar = sensor
        sensors = Sensors(
            main,
            settings.image,
            next(iter(lidar), None),
            **self.lidar_config.model_dump(),
            sees_objects=bool(settings.traffic().objects),
        )
        head: Head = "gaussian" if isinstance(self.action_space, Ranges) else "categorical"
        head = "squashed" if self.training_algorithm == "sac" else head
        actions = len(space_of(self.action_space).landmarks)
        return architecture_of(sensors, self.neural_network, head, actions)


class _Discrete(Metadata):
    action_space: list[Action] = Field(min_length=MIN_ACTIONS, max_length=MAX_ACTIONS)


class _Continuous(Metadata):
    action_space: Ranges


def read_metadata(values: Mapping[str, Any], path: str) -> Metadata:
    is_continuous = isinstance(values.get("action_space"), dict)
    metadata: Metadata = validated(_Continuous if is_continuous else _Discrete, values, path)
    if metadata.training_algorithm == "sac" and not is_continuous:
        raise InputError(
            f'{path}: SAC needs continuous actions. Set training_algorithm to "clipped_ppo", '
            'or give {"steering_angle": {"low": -30, "high": 30}, "speed": {"low": 1, "high": 3}}.'
        )
    return metadata
