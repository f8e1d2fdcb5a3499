"""Follow a racing line at its speeds: the nine-part reward of a top-1% league entry of 2020.

The line is at the bottom of this file. Hairpin rewrites it for another track or width, and
leaves the rest as you have edited it.
"""

import math

LOOK_AHEAD = 5  # points of the line, which lie 0.15 m apart
TURN = 0.2  # a line that bends more than this (1 / its radius in metres) is in a turn
USUAL_REWARD = 2000  # of a good step. The bonuses are sized by it
BEST_PACE = 1.2  # milestones stop growing at this many times the line's own pace
SCALE = 0.001  # keeps a lap's largest bonus inside DeepRacer's limit
LIMIT = 1e5


class Memory:
    """1. What is known of the steps before. It is cleared with each episode."""

    def __init__(self, params, line):
        nose = params["x"], params["y"]
        self.point = min(range(len(line)), key=lambda i: math.dist(nose, line[i][:2]))
        self.speed = self.steering = self.error = self.distance = None
        self.steps = params["steps"]
        self.milestones = 0
        self.turning = self.straight_speeds = 0.0  # summed over the points of this stretch
        self.owed = {"milestone": 0.0, "curve": 0.0, "straight": 0.0}


memory = None


def reward_function(params):
    global memory
    line = line_for(params["is_reversed"])
    if memory is None or params["steps"] <= memory.steps:
        memory = Memory(params, line)
    x, y, heading = params["x"], params["y"], params["heading"]
    speed, steering = params["speed"], params["steering_angle"]

    follow_line(line, x, y, speed)
    here_x, here_y, target, _, left_x, left_y, right_x, right_y = line[memory.point]
    next_x, next_y = point_after(line, 1)[:2]
    aim_x, aim_y, _, bend, far_left_x, far_left_y, far_right_x, far_right_y = point_after(
        line, LOOK_AHEAD
    )
    error = bearing(aim_x - x, aim_y - y, heading)  # positive if the car must turn left
    on_course = (
        bearing(far_right_x - x, far_right_y - y, heading)
        <= 0
        <= bearing(far_left_x - x, far_left_y - y, heading)
    )
    turn_ahead = abs(bend) > TURN
    along_x, along_y = next_x - here_x, next_y - here_y
    to_left = (along_x * (y - here_y) - along_y * (x - here_x)) / (
        math.hypot(along_x, along_y) or 1
    )
    distance = abs(to_left)

    # 1. Compare with the last step
    keep_speed = keep_steering = closing = 1.0
    if memory.speed is not None:
        if speed < memory.speed and not turn_ahead:
            keep_speed = speed / memory.speed
        if on_course and steering == memory.steering:
            keep_steering *= 2 if abs(error) < 10 else 1
            keep_steering *= 2 if abs(error) < 5 else 1
            keep_steering *= 2 if abs(error) < abs(memory.error) else 1
        if distance < memory.distance:
            closing = min(memory.distance / max(distance, 1e-9), 2)
    memory.speed, memory.steering, memory.error, memory.distance = speed, steering, error, distance
    memory.steps = params["steps"]

    # 3. Speed, 4. distance and 5. heading, each from 0 to 1
    speed_score = bell(speed - target, SPEED_RANGE / 6)
    border_x, border_y = (left_x, left_y) if to_left > 0 else (right_x, right_y)
    distance_score = bell(distance, math.hypot(border_x - here_x, border_y - here_y) / 4)
    heading_score = math.cos(math.radians(error)) ** (4 if abs(error) <= 20 else 10)

    # 2. Each part, each pair and all three together count
    h = 10 * heading_score * keep_steering
    d = 10 * distance_score * closing
    s = 5 * speed_score * keep_speed
    immediate = (h + d + s) ** 2 + h * d * s

    # 6. Unforgivable steps earn next to nothing
    unforgivable = (
        params["distance_from_center"] > params["track_width"] / 2
        or abs(error) > 30
        or not on_course
        or (abs(error) > 10 and steering * error < 0)  # steering away from the course
        or (bend < -TURN and error < 0 and steering > 0)  # left, where right is needed
        or (bend > TURN and error > 0 and steering < 0)  # and the reverse
        or (turn_ahead and speed >= target + 1)
        or (not turn_ahead and speed <= target - 1.5)
    )

    owe_milestones(params["progress"], params["steps"])
    # The first three are as above, before they are combined. The bonuses are as they are paid.
    parts = {"heading": h, "distance": d, "speed": s, "milestone": 0, "curve": 0, "straight": 0}
    if unforgivable:
        reward = 0.001  # and the bonuses wait, or they would teach this step
    else:
        reward = immediate + sum(memory.owed.values())
        for name, bonus in memory.owed.items():
            if bonus:
                parts[name], memory.owed[name] = bonus * SCALE, 0.0

    params["components"] = parts  # Hairpin charts these, and DeepRacer ignores them
    return float(min(max(reward * SCALE, 0.001), LIMIT))


def owe_milestones(progress, steps):
    """7. A bonus at each tenth of the lap, which grows steeply with the pace so far."""
    while progress >= 10 * (memory.milestones + 1):
        memory.milestones += 1
        line_steps = LAP_STEPS * progress / 100 + 10  # it takes 10 to get going
        pace = min(line_steps / steps, BEST_PACE) if steps > 5 else 0.25
        power = 14 if memory.milestones == 10 else 5 + 0.75 * memory.milestones
        memory.owed["milestone"] += 1.1 * USUAL_REWARD * LAP_STEPS / 10 * pace**power


def follow_line(line, x, y, speed):
    """Move on to the nearest point, and count up the stretch that is being driven."""
    tenth_of_a_lap = USUAL_REWARD * LAP_STEPS / 10
    here = line[memory.point]
    while True:
        ahead = point_after(line, 1)
        if math.hypot(ahead[0] - x, ahead[1] - y) >= math.hypot(here[0] - x, here[1] - y):
            return
        memory.point, here = (memory.point + 1) % len(line), ahead
        if abs(here[3]) > TURN:
            # 9. A straight is cleared: a bonus for the mean speed along it
            memory.owed["straight"] += tenth_of_a_lap * memory.straight_speeds / ALL_STRAIGHTS
            memory.turning, memory.straight_speeds = memory.turning + abs(here[3]), 0.0
        else:
            # 8. A curve is cleared: a bonus for its sharpness
            memory.owed["curve"] += tenth_of_a_lap * memory.turning / ALL_TURNS
            memory.turning, memory.straight_speeds = 0.0, memory.straight_speeds + speed


def line_for(is_reversed):
    """If the line was made for the other direction only, it is driven backwards."""
    if is_reversed not in LINES:
        rows = reversed(LINES[not is_reversed])
        LINES[is_reversed] = [(*row[:3], -row[3], *row[6:], *row[4:6]) for row in rows]
    return LINES[is_reversed]


def point_after(line, points):
    index = memory.point + points
    return line[index % len(line) if IS_CIRCUIT else min(index, len(line) - 1)]


def bearing(east, north, heading):
    """Degrees to the left of the heading, from -180 to 180."""
    return (math.degrees(math.atan2(north, east)) - heading + 180) % 360 - 180


def bell(gap, sigma):
    return math.exp(-0.5 * (gap / max(sigma, 0.01)) ** 2)


# BEGIN RACING LINE {"speeds": "playbook"}
IS_CIRCUIT, LAP_STEPS, SPEED_RANGE, LINES = True, 1, 1.0, {False: ()}
# END RACING LINE

_line = next(iter(LINES.values()))
ALL_TURNS = sum(abs(row[3]) for row in _line if abs(row[3]) > TURN) or 1
ALL_STRAIGHTS = sum(row[2] for row in _line if abs(row[3]) <= TURN) or 1
