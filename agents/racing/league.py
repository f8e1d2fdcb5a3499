"""Three-lap totals in real races of the DeepRacer league, to set ours beside.

The figures are computed from aws-deepracer-community/deepracer-race-data. A track has its latest
race in each version of that simulator. The direction driven was not recorded.
"""

from typing import NamedTuple

from agents.racing.plan import Board

CAVEAT = "A comparison between two simulators: Hairpin's and DeepRacer's."


class LeagueRace(NamedTuple):
    track: str
    length_m: float
    month: str
    car: str
    """Ours for the simulator of its day."""
    entrants: int
    winner_s: float
    top_1_percent_s: float
    median_s: float

    def standing(self, total: float) -> str:
        if total < self.winner_s:
            return "ahead of the winner"
        if total <= self.top_1_percent_s:
            return "inside the top 1%"
        return "ahead of the median" if total < self.median_s else "behind the median"

    def lines(self, board: Board, *ours: tuple[str, float | None]) -> list[str]:
        """`ours` are names, each with its total if it has one."""
        other_car = f", in a car like our {self.car}" * (board.car != self.car)
        return [
            f"DeepRacer league, {self.month}, {self.entrants:,} entrants{other_car}",
            f"Winner {self.winner_s:.2f} s · top 1% {self.top_1_percent_s:.2f} s · "
            f"median {self.median_s:.2f} s",
            *(f"{name}: {total:.2f} s, {self.standing(total)}" for name, total in ours if total),
            CAVEAT,
        ]


RACES = (
    LeagueRace("FS_June2020", 52.9, "2020-06", "v4", 959, 59.484, 80.44, 297.996),
    LeagueRace("Albert", 51.4, "2020-08", "v4", 1211, 46.921, 56.649, 207.965),
    LeagueRace("reInvent2019_track", 23.1, "2020-09", "v4", 203, 23.099, 24.056, 40.936),
    LeagueRace("Monaco", 60.3, "2021-02", "v4", 752, 55.788, 61.138, 270.258),
    LeagueRace("2022_reinvent_champ_ccw", 33.3, "2023-01", "v5", 1820, 35.988, 46.008, 138.662),
    LeagueRace("FS_June2020", 52.9, "2023-02", "v5", 1865, 52.329, 61.254, 199.593),
    LeagueRace("arctic_pro", 59.5, "2023-03", "v5", 2639, 54.195, 60.219, 187.96),
    LeagueRace("thunder_hill_pro", 59.1, "2023-06", "v5", 2762, 51.929, 60.192, 198.4),
    LeagueRace("2022_march_pro", 76.8, "2023-08", "v5", 2770, 68.587, 79.156, 219.339),
)


def league_race(board: Board) -> LeagueRace | None:
    """The one in the board's own car if there is one, or else the latest on its track."""
    races = [
        race
        for race in RACES
        if race.track.casefold() == board.track.casefold()
        and abs(race.length_m - board.length) < 0.1
    ]
    return max(races, key=lambda race: (race.car == board.car, race.month), default=None)
