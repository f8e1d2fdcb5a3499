"""The race and its rules. Each setting's alias is its key in DeepRacer-for-Cloud's run.env."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from sim.race.rules import Rules, Traffic
from tracks.validation import ANY_CASE

MAX_OBJECTS = 50
_RULES, _TRAFFIC = Rules(), Traffic()
_CONFIG = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True, populate_by_name=True)


def _race_name(value: object) -> str:
    return re.sub(r"[-\s]", "_", str(value).strip().upper())


def _places(positions: str) -> list[tuple[float, float]]:
    try:
        pairs = [item.split(",") for item in positions.split(";") if item.strip()]
        places = [(float(share), float(lane)) for share, lane in pairs]
    except ValueError:
        places = [(-1, 0)]
    if len(places) > MAX_OBJECTS or not all(0 <= s <= 1 and abs(lane) == 1 for s, lane in places):
        raise ValueError(
            f"Give up to {MAX_OBJECTS} shares of the lap, each with 1 for the inner lane or -1 "
            "for the outer, as in 0.25,1;0.6,-1"
        )
    return places


def _positions(text: str) -> str:
    _places(text)
    return text


class Practice(BaseModel):
    model_config = _CONFIG

    reverse_direction: bool = Field(
        _RULES.reverse_direction,
        alias="DR_TRAIN_REVERSE_DIRECTION",
        description="Drive against the order of the track's waypoints.",
    )
    alternate_driving_direction: bool = Field(
        _RULES.alternate_direction,
        alias="DR_TRAIN_ALTERNATE_DRIVING_DIRECTION",
        description="Turn round after each episode, so that the car learns both directions.",
    )
    start_position_offset: float = Field(
        _RULES.start_offset,
        alias="DR_TRAIN_START_POSITION_OFFSET",
        ge=0,
        le=1,
        description="Where the first episode starts, as a share of the lap.",
    )
    change_start_position: bool = Field(
        True,
        alias="DR_TRAIN_CHANGE_START_POSITION",
        description="Move the start on after each episode, so that every corner is practised.",
    )
    round_robin_advance_dist: float = Field(
        _RULES.start_advance,
        alias="DR_TRAIN_ROUND_ROBIN_ADVANCE_DIST",
        ge=0,
        le=1,
        description="The share of a lap by which it moves.",
    )
    enable_domain_randomization: bool = Field(
        _RULES.varied_light,
        alias="DR_ENABLE_DOMAIN_RANDOMIZATION",
        description="Light each episode differently, so that a camera cannot rely on exact greys.",
    )
    min_eval_trials: int = Field(
        5,
        alias="DR_TRAIN_MIN_EVAL_TRIALS",
        ge=0,
        le=1000,
        description="The fewest laps by which a checkpoint is judged. Hairpin drives at least 16.",
    )
    best_model_metric: Annotated[Literal["race", "progress", "reward", "laptime"], ANY_CASE] = (
        Field(
            "race",
            alias="DR_TRAIN_BEST_MODEL_METRIC",
            description="What makes a checkpoint the best. Race, which is Hairpin's own, is the "
            "time that a lap may be expected to take, penalties included.",
        )
    )


class Race(BaseModel):
    model_config = _CONFIG

    race_type: Annotated[
        Literal["TIME_TRIAL", "OBJECT_AVOIDANCE", "HEAD_TO_BOT"], BeforeValidator(_race_name)
    ] = Field("TIME_TRIAL", alias="DR_RACE_TYPE", description="An empty road, boxes, or bots.")
    number_of_obstacles: int = Field(
        6,
        alias="DR_OA_NUMBER_OF_OBSTACLES",
        ge=0,
        le=MAX_OBJECTS,
        description="Boxes, spread over the lap in alternating lanes.",
    )
    randomize_obstacle_locations: bool = Field(
        False,
        alias="DR_OA_RANDOMIZE_OBSTACLE_LOCATIONS",
        description="Give the boxes new places and lanes in each episode.",
    )
    min_distance_between_obstacles: float | None = Field(
        None,
        alias="DR_OA_MIN_DISTANCE_BETWEEN_OBSTACLES",
        ge=0,
        le=100,
        description="In percent of the lap, as DeepRacer now reads it. If not set, 2 metres.",
    )
    object_positions: Annotated[str | None, AfterValidator(lambda v: v and _positions(v))] = Field(
        None,
        alias="DR_OA_OBJECT_POSITIONS",
        description="Fixed places for the boxes, as in 0.25,1;0.6,-1: a share of the lap, then 1 "
        "for the inner lane or -1 for the outer.",
    )
    is_obstacle_bot_car: bool = Field(
        False, alias="DR_OA_IS_OBSTACLE_BOT_CAR", description="Parked cars in place of the boxes."
    )
    number_of_bot_cars: int = Field(
        3,
        alias="DR_H2B_NUMBER_OF_BOT_CARS",
        ge=0,
        le=MAX_OBJECTS,
        description="Bots, spread over the lap in alternating lanes.",
    )
    bot_car_speed: float = Field(
        0.2, alias="DR_H2B_BOT_CAR_SPEED", ge=0, le=10, description="The bots' speed, in m/s."
    )
    randomize_bot_car_locations: bool = Field(
        False,
        alias="DR_H2B_RANDOMIZE_BOT_CAR_LOCATIONS",
        description="Give the bots new places and lanes in each episode.",
    )
    min_distance_between_bot_cars: float = Field(
        _TRAFFIC.gap_metres,
        alias="DR_H2B_MIN_DISTANCE_BETWEEN_BOT_CARS",
        ge=0,
        le=1000,
        description="The least gap between two bots, in metres.",
    )
    is_lane_change: bool = Field(
        False, alias="DR_H2B_IS_LANE_CHANGE", description="Let the bots change lanes."
    )
    lower_lane_change_time: float = Field(
        _TRAFFIC.least_lane_seconds,
        alias="DR_H2B_LOWER_LANE_CHANGE_TIME",
        ge=0,
        description="The fewest seconds for which a bot keeps its lane.",
    )
    upper_lane_change_time: float = Field(
        _TRAFFIC.most_lane_seconds,
        alias="DR_H2B_UPPER_LANE_CHANGE_TIME",
        ge=0,
        description="The most seconds for which it does.",
    )
    lane_change_distance: float = Field(
        _TRAFFIC.lane_change_metres,
        alias="DR_H2B_LANE_CHANGE_DISTANCE",
        gt=0,
        description="The metres that a change of lane takes.",
    )
    bot_car_penalty: float = Field(
        _TRAFFIC.bot_penalty,
        alias="DR_H2B_BOT_CAR_PENALTY",
        ge=0,
        le=60,
        description="Seconds that the bots wait when one of them runs into the car.",
    )


class Judging(BaseModel):
    model_config = _CONFIG

    laps: int = Field(
        3, alias="DR_EVAL_NUMBER_OF_TRIALS", ge=1, le=100, description="Laps in an evaluation."
    )
    is_continuous: bool = Field(
        _RULES.rolling_laps,
        alias="DR_EVAL_IS_CONTINUOUS",
        description="Its laps roll on. Otherwise each is from a standing start.",
    )
    eval_reverse_direction: bool | None = Field(
        None,
        alias="DR_EVAL_REVERSE_DIRECTION",
        description="Evaluate against the order of the waypoints. If not set, as in training.",
    )
    max_resets: int = Field(
        100,
        alias="DR_EVAL_MAX_RESETS",
        ge=0,
        le=10_000,
        description="How often a car is put back on the road before it is out.",
    )
    off_track_penalty: float = Field(
        _RULES.off_track_penalty,
        alias="DR_EVAL_OFF_TRACK_PENALTY",
        ge=0,
        le=60,
        description="Seconds that it is held after leaving the road.",
    )
    collision_penalty: float = Field(
        _RULES.collision_penalty,
        alias="DR_EVAL_COLLISION_PENALTY",
        ge=0,
        le=60,
        description="Seconds that it is held after a crash.",
    )
    reset_behind_dist: float = Field(
        _TRAFFIC.reset_behind,
        alias="DR_EVAL_RESET_BEHIND_DIST",
        ge=0,
        le=10,
        description="How many metres behind a box it is put back.",
    )
    checkpoint: Annotated[Literal["best", "last"], ANY_CASE] = Field(
        "best", alias="DR_EVAL_CHECKPOINT", description="Which checkpoint is evaluated."
    )


EVALUATION_SETTINGS = (
    "reverse_direction",
    *(name for name in Judging.model_fields if name != "eval_reverse_direction"),
    *Race.model_fields,
)


class Conditions(Judging, Practice, Race):
    @property
    def directions(self) -> list[bool]:
        """Each value of is_reversed that training meets."""
        reverse = self.reverse_direction
        return [reverse, not reverse] if self.alternate_driving_direction else [reverse]

    def rules(self) -> Rules:
        """For training."""
        return Rules(
            off_track_penalty=self.off_track_penalty,
            collision_penalty=self.collision_penalty,
            start_offset=self.start_position_offset,
            start_advance=self.round_robin_advance_dist * self.change_start_position,
            reverse_direction=self.reverse_direction,
            alternate_direction=self.alternate_driving_direction,
            varied_light=self.enable_domain_randomization,
            traffic=self.traffic(),
        )

    def race_rules(self, trials: int) -> Rules:
        """For an evaluation, whose trials start evenly round the lap."""
        reverse = self.eval_reverse_direction
        return self.rules()._replace(
            laps=self.laps,
            resets=self.max_resets,
            rolling_laps=self.is_continuous,
            start_offset=0.0,
            start_advance=1 / trials,
            reverse_direction=self.reverse_direction if reverse is None else reverse,
            alternate_direction=False,
            varied_light=False,
        )

    def traffic(self) -> Traffic:
        if self.race_type == "HEAD_TO_BOT":
            return Traffic(
                objects=self.number_of_bot_cars,
                are_bots=True,
                are_car_sized=True,
                gap_metres=self.min_distance_between_bot_cars,
                randomized=self.randomize_bot_car_locations,
                speed=self.bot_car_speed,
                changes_lane=self.is_lane_change,
                least_lane_seconds=self.lower_lane_change_time,
                most_lane_seconds=self.upper_lane_change_time,
                lane_change_metres=self.lane_change_distance,
                bot_penalty=self.bot_car_penalty,
            )
        if self.race_type == "OBJECT_AVOIDANCE":
            places, percent = (
                _places(self.object_positions or ""),
                self.min_distance_between_obstacles,
            )
            return Traffic(
                objects=len(places) or self.number_of_obstacles,
                are_car_sized=self.is_obstacle_bot_car,
                gap_metres=_TRAFFIC.gap_metres * (percent is None),
                gap_laps=(percent or 0) / 100,
                randomized=self.randomize_obstacle_locations,
                places=places,
                reset_behind=self.reset_behind_dist,
            )
        return Traffic()
