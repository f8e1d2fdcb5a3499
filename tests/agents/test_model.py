import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.garage.actions import Action, Grid
from agents.garage.loading import load_model
from agents.garage.model import Model, new_model
from tracks.errors import InputError

METADATA, HYPERPARAMETERS, REWARD = (
    "model_metadata.json",
    "hyperparameters.json",
    "reward_function.py",
)
TWO_ACTIONS = (
    '"action_space": [{"steering_angle": -45, "speed": 11}, {"steering_angle": "0", "speed": 1}]'
)


@pytest.fixture
def load(tmp_path):
    def load(files):
        new_model().save(tmp_path)
        for name, content in files.items():
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return load_model(tmp_path)

    return load


def test_the_barest_metadata_is_a_camera_model_with_car_v4(load):
    model = load({METADATA: f"{{{TWO_ACTIONS}}}"})
    assert [(a.steering_angle, a.speed) for a in model.actions] == [(-45, 11), (0, 1)]
    assert model.car == "v4" and not model.uses_rays


@pytest.mark.parametrize(("version", "car"), [('"3"', "v4"), ('"5.0"', "v5"), (6, "v6"), (7, "v6")])
def test_the_version_picks_the_car(load, version, car):
    assert load({METADATA: f'{{{TWO_ACTIONS}, "version": {version}}}'}).car == car


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hyperparameters_as_people_save_them(load, encoding):
    text = '{\r\n"LR": "3e-4", "batch_size": 64.0, "loss_type": "Mean_Squared_Error"}'
    settings = load({HYPERPARAMETERS: text.encode(encoding)}).settings
    assert (settings.lr, settings.batch_size, settings.loss_type) == (
        3e-4,
        64,
        "mean squared error",
    )
    assert settings.num_epochs == new_model().settings.num_epochs


def test_a_reward_with_a_bom_crlf_and_other_scripts(load):
    model = load({REWARD: "# 報酬\r\nx = 1\r\n".encode("utf-8-sig")})
    assert model.sources[REWARD] == "# 報酬\nx = 1\n"


def test_an_edit_keeps_to_the_encoding_that_the_file_declares(load):
    model = load({REWARD: "# coding: latin-1\n# café\n".encode("latin-1")})
    edited = model.with_reward(model.sources[REWARD] + "x = 'é'\n")
    assert edited.sources[REWARD].endswith("# café\nx = 'é'\n")


def test_only_imported_neighbours_belong_to_the_model(load):
    model = load(
        {REWARD: "import line", "line.py": "from table import x", "table.py": "", "z.py": ""}
    )
    assert sorted(model.sources) == ["line.py", REWARD, "table.py"]


def test_a_lone_reward_file_gets_the_starters_actions(tmp_path):
    (tmp_path / "idea.py").write_text("x = 1")
    model = load_model(tmp_path / "idea.py")
    assert (model.name, model.sources[REWARD], model.actions) == (
        "idea",
        "x = 1",
        new_model().actions,
    )


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (HYPERPARAMETERS, "", "The file is empty"),
        (HYPERPARAMETERS, '{"lr": 1e-3,\n}', "Delete the comma"),
        (HYPERPARAMETERS, '{"lr": 1e-3\n"batch_size": 1}', "line 2, column 1.*Add a comma"),
        (HYPERPARAMETERS, '{\n// fast\n"lr": 1e-3}', "line 2.*no comments"),
        (HYPERPARAMETERS, "[]", "one object"),
        (HYPERPARAMETERS, '{"discount_factor": 99}', "discount_factor is 99.*equal to 1"),
        (HYPERPARAMETERS, '{"lr": NaN}', "lr is nan"),
        (METADATA, '{"action_space": []}', "at least 2"),
        (
            METADATA,
            '{"action_space": [{"speed": 1}]}',
            r"action_space\[0\].steering_angle is missing",
        ),
        (
            METADATA,
            '{"action_space": {"speed": {"low": 1, "high": 2}}}',
            "steering_angle is missing",
        ),
        (METADATA, '{"action_space": {"low": [-9, 2], "high": [9, 1]}}', "speed's low less than"),
        (METADATA, f'{{{TWO_ACTIONS}, "training_algorithm": "sac"}}', "SAC needs continuous"),
        (METADATA, f'{{{TWO_ACTIONS}, "sensor": ["LIDAR"]}}', "List one of RAYS"),
        (METADATA, f'{{{TWO_ACTIONS}, "neural_network": "VGG"}}', "NETWORK_SHALLOW"),
        ("run.env", "DR_OA_NUMBER_OF_OBSTACLES=six", "DR_OA_NUMBER_OF_OBSTACLES is 'six'"),
        ("run.env", "DR_OA_OBJECT_POSITIONS=0.5,2", "inner lane"),
        ("run.env", "DR_RACE_TYPE: HEAD_TO_BOT", "KEY=value"),
        (REWARD, "# café".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(load, file, content, message):
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        load({file: content})


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["action_space", "speed", "steering_angle", "version", "low", "high", "sensor"]
            ),
            inner,
        )
    ),
)


@given(JSON)
def test_any_json_gives_actions_or_a_clear_error(value):
    with suppress(InputError):
        assert len(Model("m", {METADATA: json.dumps(value).encode()}).space.table) >= 2


def test_saving_an_edit_touches_one_file_and_keeps_unknown_keys(load, tmp_path):
    reward = b"# mine\r\n"
    model = load(
        {REWARD: reward, HYPERPARAMETERS: '{"LR": 0.001, "num_epochs": 3, "pretrained": 1}'}
    )
    edited = model.with_reward(model.sources[REWARD]).with_metadata(action_space=model.actions)
    edited.with_settings({"lr": 0.002, "num_epochs": None}).save_changes(since=model)
    assert json.loads((tmp_path / HYPERPARAMETERS).read_text()) == {"LR": 0.002, "pretrained": 1}
    assert (tmp_path / REWARD).read_bytes() == reward


def test_saving_keeps_what_another_editor_wrote_meanwhile(load, tmp_path):
    model = load({})
    (tmp_path / REWARD).write_text("# theirs")
    [copy] = model.with_reward("# ours").save_changes(since=model)
    assert (copy.read_text(), (tmp_path / REWARD).read_text()) == ("# theirs", "# ours")


@pytest.mark.parametrize(
    "space",
    [
        {"steering_angle": {"low": -20, "high": 30}, "speed": {"high": "3", "low": 1}},
        {"steering_angle": {"low": [-20], "high": [30]}, "speed": {"low": [1], "high": [3]}},
        {"low": [-20, 1], "high": [30, 3]},
    ],
)
def test_continuous_choices_are_clipped_then_scaled(load, space):
    model = load({METADATA: json.dumps({"action_space": space, "training_algorithm": "SAC"})})
    choices = np.array([[-1, 0], [7, -7], [0, 0.5]], np.float32)
    assert model.space.commands(choices).tolist() == [[-20, 2], [30, 1], [5, 2.5]]
    landmarks = model.space.table[model.space.nearest_landmarks(choices)]
    assert landmarks == pytest.approx(model.space.commands(choices))


def test_a_run_env_as_people_write_it(load):
    lines = (
        "# mine", "export DR_RACE_TYPE=object_avoidance", "DR_WORLD_NAME=Oval  # for now", "",
        "DR_OA_OBJECT_POSITIONS='0.25, 1;0.5,-1;'", "DR_TRAIN_CHANGE_START_POSITION=False",
        "DR_EVAL_COLLISION_PENALTY=5.0", "DR_COLLISION_PENALTY=2", "DR_EVAL_MAX_RESETS=",
        "WAY=True", "DR_EVAL_REVERSE_DIRECTION=$WAY", "DR_EVAL_NUMBER_OF_TRIALS=5",
        "DR_EVAL_OFF_TRACK_PENALTY=3", "DR_LOCAL_S3_PRETRAINED=True", "if true; then :; fi",
    )  # fmt: skip
    text = "\r\n".join(lines).encode("utf-8-sig")
    model = load({"run.env": text, HYPERPARAMETERS: '{"off_track_penalty": 1}'})
    training, race = model.settings.rules(), model.settings.race_rules(trials=1)
    assert training.traffic.places == [(0.25, 1), (0.5, -1)]
    assert (training.start_advance, training.reverse_direction) == (0, False)
    assert (race.laps, race.resets, race.reverse_direction) == (5, 100, True)
    assert (race.off_track_penalty, race.collision_penalty) == (1, 2)
    assert model.home_track().name == "Oval" and "--from" in model.run_env.notes[0]


@pytest.mark.parametrize("given", ["", "custom_files"])
def test_a_drfc_folder_or_its_custom_files(tmp_path, given):
    new_model().save(tmp_path / "drfc" / "custom_files")
    (tmp_path / "drfc" / "run.env").write_text("DR_RACE_TYPE=HEAD_TO_BOT")
    model = load_model(tmp_path / "drfc" / given)
    assert (model.name, model.settings.traffic().objects) == ("drfc", 3)
    model.with_reward("# edited").save_changes(since=model)
    assert (tmp_path / "drfc" / "custom_files" / REWARD).read_text() == "# edited"


def test_a_grid_of_actions():
    grid = {"max_steering": 20, "steering_angles": 3, "min_speed": 1, "max_speed": 3, "speeds": 2}
    plain = [
        Action(steering_angle=angle, speed=speed) for angle in (-20, 0, 20) for speed in (1, 3)
    ]
    assert Grid(**grid, slow_in_turns=False).actions() == plain
    assert [action.speed for action in Grid(**grid).actions()] == [1, 1.6, 1, 3, 1, 1.6]


def test_a_real_models_files(real_data):
    with pytest.raises(InputError, match="--template"):
        load_model(real_data / "logs" / "drfc-run")
    model = load_model(real_data / "logs" / "drfc-run", template="centre-line")
    assert (len(model.actions), model.car, model.settings.discount_factor) == (14, "v4", 0.95)
