"""The car model: a rigid body on four slipping tyres.

All four wheels are spun at the commanded speed, and both front ones share an angle. So the car
brakes only as its wheels slow, and understeers because its inner and outer wheels fight the turn.
A tyre's forces along and across itself saturate separately, which is what the logs show.
"""

import math

from sim.jit import Record, Records, inlined, kernel
from sim.race.cars import NOSE, WHEEL_TRACK, WHEELBASE, Car
from tracks.track import Floats

SUBSTEPS = 5


@kernel
def move(car: Record, model: Car, steering_angle: float, speed: float, seconds: float) -> None:
    """Give the car a new command, and let `seconds` pass."""
    old_angle, old_spin = _actuated(model, car.steering_angle, car.speed)
    new_angle, new_spin = _actuated(model, steering_angle, speed)
    car.steering_angle, car.speed = steering_angle, speed
    tick = seconds / SUBSTEPS
    servo = 1 - math.exp(-tick / model.steering_lag)
    forward, slide, yaw_rate, angle = car.velocity, car.slide, car.yaw_rate, car.wheel_angle
    ahead = left = turned = 0.0  # as seen from where the step began

    for substep in range(SUBSTEPS):
        fresh = min(max(substep + 1 - model.delay * SUBSTEPS, 0.0), 1.0)
        angle += servo * (old_angle + fresh * (new_angle - old_angle) - angle)
        spin = old_spin + fresh * (new_spin - old_spin)
        side_slip = model.side_slip + model.side_slip_per_speed * abs(forward)
        push = pull = torque = 0.0
        for wheel in range(4):
            is_front = wheel < 2
            x, y = (0.5 - wheel // 2) * WHEELBASE, (wheel % 2 - 0.5) * WHEEL_TRACK
            cos, sin = _turn(angle) if is_front else (1.0, 0.0)
            hub_x, hub_y = forward - yaw_rate * y, slide + yaw_rate * x
            along = _saturated(spin - hub_x * cos - hub_y * sin, model.spin_slip)
            across = _saturated(hub_x * sin - hub_y * cos, side_slip)
            along *= model.front_traction if is_front else model.rear_traction
            across *= model.front_grip if is_front else model.rear_grip
            force_x, force_y = (along * cos - across * sin) / 4, (along * sin + across * cos) / 4
            push, pull, torque = push + force_x, pull + force_y, torque + x * force_y - y * force_x
        forward, slide = (
            forward + tick * (push + yaw_rate * slide),
            slide + tick * (pull - yaw_rate * forward),
        )
        yaw_rate += torque * (tick / model.gyration_radius**2)
        cos, sin = _turn(turned + tick * yaw_rate / 2)
        ahead += tick * (forward * cos - slide * sin)
        left += tick * (forward * sin + slide * cos)
        turned += tick * yaw_rate

    cos, sin = math.cos(car.yaw), math.sin(car.yaw)
    car.centre_x += ahead * cos - left * sin
    car.centre_y += ahead * sin + left * cos
    car.yaw = (car.yaw + turned + math.pi) % math.tau - math.pi
    car.velocity, car.slide, car.yaw_rate, car.wheel_angle = forward, slide, yaw_rate, angle
    car.moved = math.sqrt(ahead * ahead + left * left)


@kernel
def replay(cars: Records, model: Car, orders: Floats, poses: Floats) -> None:
    """Turn [car, step] rows of steering, speed and seconds into the nose's x and y, and yaw."""
    for index in range(len(cars)):
        car = cars[index]
        for step in range(orders.shape[1]):
            order, pose = orders[index, step], poses[index, step]
            move(car, model, order[0], order[1], order[2])
            pose[0] = car.centre_x + NOSE * math.cos(car.yaw)
            pose[1] = car.centre_y + NOSE * math.sin(car.yaw)
            pose[2] = car.yaw


@inlined
def _actuated(model: Car, steering_angle: float, speed: float) -> tuple[float, float]:
    """The wheels' angle in radians, and the speed of their rims."""
    degrees = min(max(steering_angle, -model.max_steering), model.max_steering)
    speed = min(max(speed, model.min_speed), model.max_speed)
    angle = math.radians(degrees * model.steering_gain + model.steering_trim)
    return angle, speed * (model.speed_gain - model.speed_fade * speed)


@inlined
def _saturated(slip: float, scale: float) -> float:
    return slip / math.sqrt(slip * slip + scale * scale)


@inlined
def _turn(angle: float) -> tuple[float, float]:
    """The cosine and sine of a small angle, to 0.0002 at 40°, in a fraction of libm's time."""
    square = angle * angle
    return 1 - square * (1 / 2 - square / 24), angle * (1 - square * (1 / 6 - square / 120))
