"""Check a model: will it train here, and would it in DeepRacer?"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from agents.deep.hyperparameters import Hyperparameters
from agents.garage.actions import Ranges
from agents.garage.embedded_line import fitted
from agents.garage.model import HYPERPARAMETERS_FILE, METADATA_FILE, Model
from agents.garage.run_env import RUN_ENV_FILE
from agents.garage.settings import Settings
from agents.processes.job import Job
from agents.rewards.line_block import origin_of
from sim.race.cars import CARS
from sim.race.reference import ARGUMENTS_OF_2018
from sim.usercode.faults import Fault, RewardError
from sim.usercode.source import imports, line_of, parse
from tracks.errors import InputError, did_you_mean
from tracks.track import Track

ALLOWED_IMPORTS = ("math", "random", "numpy", "scipy", "shapely")
BANNED_CALLS = ("open", "eval", "exec")
DEEPRACER_MAX_ACTIONS = 30
DEEPRACER_RANGES = {
    "lr": (1e-8, 1e-3),
    "num_epochs": (3, 10),
    "num_episodes_between_training": (1, 100),
}
KEYS_WITHOUT_EFFECT = {"pretrained", "stack_size", "term_cond_avg_score"}


@dataclass
class Verdict:
    errors: list[Fault] = field(default_factory=list)
    """These stop the model from training."""
    warnings: list[Fault] = field(default_factory=list)
    """It trains here, but not as its author may expect, or not in DeepRacer."""


def inspect_model(model: Model) -> Verdict:
    """All that can be found without running the reward."""
    verdict = Verdict(warnings=[*substitutions(model), *_beyond_deepracer(model)])
    for file, text in model.sources.items():
        try:
            origin_of(text)
            for line, cause in sorted(_pitfalls(parse(file, text))):
                verdict.warnings.append(Fault(cause, file, line, line_of(text, line)))
        except RewardError as error:
            verdict.errors.append(error.fault)
    return verdict


def start_trial_drive(model: Model, track: Track) -> Job:
    """The job sends Preparing and Printed, then a Verdict of its own or an InputError."""
    model = fitted(model, [track], CARS[model.car], model.settings)
    return Job(model.sources, "agents.garage.trial_drive:serve", model, track)


def add_result(verdict: Verdict, message: object) -> None:
    """Add to `verdict` whatever a message from the trial drive has to say."""
    if isinstance(message, Verdict):
        verdict.warnings += message.warnings
    elif isinstance(message, RewardError):
        verdict.errors.append(message.fault)
    elif isinstance(message, InputError):
        verdict.errors.append(Fault(str(message)))


def substitutions(model: Model) -> Iterator[Fault]:
    """Whatever the files ask for that training will not do."""
    yield from (Fault(note, RUN_ENV_FILE) for note in model.run_env.notes)
    values = model.values(HYPERPARAMETERS_FILE)
    if model.settings.exploration_type == "e-greedy" and isinstance(model.actions, Ranges):
        cause = "asks for e-greedy, which needs discrete actions. These are sampled instead."
        yield Fault(cause, HYPERPARAMETERS_FILE)
    for key in sorted(values.keys() - Settings.model_fields.keys() - KEYS_WITHOUT_EFFECT):
        hint = did_you_mean(key.replace("learning_rate", "lr"), Settings.model_fields)
        yield Fault(f"{key!r:.60} is no setting, and has no effect.{hint}", HYPERPARAMETERS_FILE)


def has_a_quicker_way(model: Model) -> bool:
    """Whether rays and our tuned values would differ from what its files ask for."""
    own = model.settings.model_fields_set & Hyperparameters.model_fields.keys()
    return bool(own) or not model.uses_rays


def _beyond_deepracer(model: Model) -> Iterator[Fault]:
    car = CARS[model.car]
    actions = model.space.landmarks
    if clipped := [f"{i} ({a})" for i, a in enumerate(actions) if a.is_beyond(car)]:
        if isinstance(model.actions, Ranges):
            clipped = [f"the ends of {model.actions}"]
        yield Fault(
            f"car {model.car} reaches {car.max_steering:g}° and {car.min_speed:g} to "
            f"{car.max_speed:g} m/s, so these actions are clipped: {', '.join(clipped)}.",
            METADATA_FILE,
        )
    if isinstance(model.actions, list) and len(actions) > DEEPRACER_MAX_ACTIONS:
        cause = f"has {len(actions)} actions. AWS accepts {DEEPRACER_MAX_ACTIONS} at most."
        yield Fault(cause, METADATA_FILE)
    given = model.settings.model_dump(exclude_unset=True)
    for key, (low, high) in DEEPRACER_RANGES.items():
        if not low <= given.get(key, low) <= high:
            cause = f"{key} is {given[key]:g}. AWS accepts {low:g} to {high:g}."
            yield Fault(cause, HYPERPARAMETERS_FILE)


def _pitfalls(tree: ast.Module) -> Iterator[tuple[int, str]]:
    for module, line in imports(tree):
        if module not in ALLOWED_IMPORTS:
            yield line, f"AWS refuses to import {module}. It allows {', '.join(ALLOWED_IMPORTS)}."
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name="reward_function") if node in tree.body and len(
                node.args.args
            ) >= len(ARGUMENTS_OF_2018):
                yield (
                    node.lineno,
                    "DeepRacer no longer calls this signature of 2018. Take `params`.",
                )
            case ast.Call(func=ast.Name(id=name)) if name in BANNED_CALLS:
                yield node.lineno, f"AWS refuses a reward that calls {name}()."
            case ast.Compare() if _waits_for_an_early_step(node):
                yield (
                    node.lineno,
                    (
                        "this is never true, here or in DeepRacer: an episode's first call has "
                        "steps == 2. Test `steps <= 2`."
                    ),
                )


def _waits_for_an_early_step(test: ast.Compare) -> bool:
    match test.left, test.ops, test.comparators:
        case (subject, [operator], [ast.Constant(value=int(limit) | float(limit))]):
            pass
        case (ast.Constant(value=int(limit) | float(limit)), [ast.Eq() as operator], [subject]):
            pass
        case _:
            return False
    named = getattr(subject, "id", "") in ("steps", "step")
    if not (named or "'steps'" in ast.unparse(subject)) or isinstance(subject, ast.BinOp):
        return False
    if isinstance(operator, ast.Lt):
        return limit <= 2
    return isinstance(operator, ast.Eq | ast.LtE) and limit < 2
