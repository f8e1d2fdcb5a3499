"""Every key that hyperparameters.json may hold. Each yields a check, a form field and a flag."""

from agents.deep.hyperparameters import Hyperparameters
from agents.garage.conditions import Conditions


class Settings(Conditions, Hyperparameters):
    pass
