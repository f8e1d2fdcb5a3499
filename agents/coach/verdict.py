"""What the probe reports, and the words for it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from tracks.track import Floats

RACING, CENTRE, CRAWLING = "the racing line", "the centre line", "crawling"
ZIG_ZAG, CUTTING, LEAVING = "zig-zagging", "cutting corners", "driving off"
Outlook = Literal["races", "crawls", "zig-zags", "cuts", "leaves", "learns nothing"]

CLEAR_LEAD = 0.1
"""Racing must beat a slower way by this share, or it is not worth the risk of leaving the road."""
CUTTING_LEAD = 0.25
SPARSE, SAME_PACE = 0.02, 1.15


class Earnings(NamedTuple):
    driver: str
    discounted_return: float
    """From an average step of its episodes, which is what training raises."""
    episode_reward: float
    step_reward: float
    lap_s: float | None
    stays_on_the_road: bool
    components: dict[str, float]
    """The mean for a step."""


class Ranking(NamedTuple):
    earnings: list[Earnings]
    """The best paid first."""
    gamma: float
    outlook: Outlook
    verdict: str


class Pose(NamedTuple):
    """How the car is held while the heat map is made."""

    speed: float
    heading: float = 0.0
    """Degrees to the left of the road's direction."""
    steering: float = 0.0

    def __str__(self) -> str:
        return f"{self.speed:g} m/s, heading {self.heading:+g}°, steering {self.steering:+g}°"


class HeatMap(NamedTuple):
    pose: Pose
    is_reversed: bool
    stations: Floats
    sides: Floats
    """From -1 at the right edge to 1 at the left."""
    rewards: Floats
    """Indexed [side, station]."""


def judge(earnings: Mapping[str, Earnings], informative: float) -> tuple[Outlook, str]:
    """`informative` is the share of all steps that were not paid the commonest amount."""
    worth = {name: earned.discounted_return for name, earned in earnings.items()}
    fast = max((RACING, CENTRE), key=worth.__getitem__)

    def lead(one: str, other: str = fast) -> float:
        return (worth[one] - worth[other]) / (max(abs(worth[one]), abs(worth[other])) or 1)

    def beats(one: str, other: str = RACING) -> str:
        if worth[other] > 0 and worth[one] < 100 * worth[other]:
            ratio = worth[one] / worth[other]
            return f"{one.capitalize()} earns {ratio:.{1 if ratio >= 1.5 else 2}f}x {other}"
        return f"{one.capitalize()} earns {worth[one]:.3g}, and {other} {worth[other]:.3g}"

    if not any(earnings[name].stays_on_the_road for name in (RACING, CENTRE, CRAWLING, CUTTING)):
        return (
            "leaves",
            "No driver can stay on the road with these actions. Add slower or sharper turns.",
        )
    if len(set(worth.values())) == 1:
        return "learns nothing", "Every way of driving earns the same: there is nothing to learn."
    # A beginner drives worse than any script, so it needs less of a reason to give up.
    if worth[RACING] < min(worth[LEAVING], 0) and max(worth.values()) <= max(worth[LEAVING], 0):
        why = "each step costs, so the car will end the episode as soon as it can"
        return "leaves", f"{beats(LEAVING)}: {why}."
    if lead(LEAVING, max(worth, key=worth.__getitem__)) > -CLEAR_LEAD:
        why = "ending the episode costs too little"
        if worth[LEAVING] > worth[fast]:
            why = "the reward pays well for what leads off the road"
        return "leaves", f"{beats(LEAVING)}: {why}."
    if informative < SPARSE and worth[LEAVING] == 0:
        return "learns nothing", (
            "Almost every step earns 0, so a beginner may never find the reward. "
            "Pay a little for progress too."
        )
    if lead(ZIG_ZAG) > 0 and lead(ZIG_ZAG, CRAWLING) > CLEAR_LEAD:
        return "zig-zags", f"{beats(ZIG_ZAG)}: the reward pays for steering, or for weaving."
    if min(lead(CUTTING), lead(CUTTING, CRAWLING)) > CUTTING_LEAD:
        return "cuts", f"{beats(CUTTING)}: the reward pays for the edge of the road."
    crawled, raced = earnings[CRAWLING].lap_s, earnings[RACING].lap_s
    if crawled and raced and crawled < SAME_PACE * raced:
        rival = max((ZIG_ZAG, LEAVING), key=worth.__getitem__)
        return "races", f"{beats(fast, rival)}, and the actions leave little choice of pace."
    if lead(CRAWLING) > -CLEAR_LEAD:
        why = "the reward pays per step, not for pace"
        if earnings[CRAWLING].step_reward > 1.5 * earnings[fast].step_reward > 0:
            why = "the reward pays more for a slow step than for a quick one"
        return "crawls", f"{beats(CRAWLING)}: {why}."
    rival = max((CRAWLING, ZIG_ZAG, LEAVING), key=worth.__getitem__)
    return "races", f"{beats(fast, rival)}: the reward pays for pace."
