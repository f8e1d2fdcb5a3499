"""The model and track that the screens share."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from agents.garage.loading import load_model
from agents.garage.model import Model, new_model
from sim.race.cars import CARS
from tracks.errors import InputError
from tracks.library import DEFAULT_TRACK, load_track
from tracks.storage import data_home, fill_folder

if TYPE_CHECKING:
    from agents.analysis.study import Study
    from agents.racing.plan import RacePlan
    from agents.tabular.lab import Lab


class Workbench:
    def __init__(self, model: Path | None = None, track: str | None = None) -> None:
        self.race: RacePlan | None = None
        """The last that was set up."""
        self.lab: Lab | None = None
        self.study: Study | None = None
        own = data_home() / "models" / "starter"
        if model or own.exists():
            self.open_model(model or own)
        else:
            self.path, self.model = own, replace(new_model(), folder=own)
        self.notice: str | None = None
        """To show once the app is open."""
        try:
            self.track = load_track(track) if track else self.model.home_track()
        except InputError as error:
            if track:
                raise
            self.track, self.notice = load_track(DEFAULT_TRACK), str(error)

    def time_trial(self) -> "RacePlan":
        """The player and their ghost, on this track and in the model's car."""
        from agents.racing.choices import load_preferences
        from agents.racing.plan import Ghost, Player, RacePlan

        entrants = Ghost(), Player(load_preferences().name)
        return RacePlan(self.track, self.model.car, CARS[self.model.car], entrants)

    def open_model(self, path: Path) -> None:
        self.model = load_model(path)
        self.path = path.expanduser()

    def reload(self) -> None:
        """Pick up what another editor has saved."""
        if self.path.exists():
            self.open_model(self.path)

    def save(self, edited: Model) -> list[Path]:
        """Returns the copies kept of files that another editor had changed."""
        if not self.path.exists():
            fill_folder(edited.folder, self.model.files)
        copies = edited.save_changes(self.model)
        self.model = edited
        return copies
