"""What is being analysed."""

from typing import NamedTuple

from agents.analysis.log import Log
from agents.analysis.selection import Selection


class Study(NamedTuple):
    log: Log
    against: Log | None = None
    selection: Selection = Selection.model_validate({})

    @property
    def logs(self) -> list[Log]:
        """The selected episodes of each. Raises InputError if either has none."""
        return [log.select(self.selection) for log in (self.log, self.against) if log]
