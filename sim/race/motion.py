"""The car model: how a command moves the body."""

import math

from sim.jit import Record, kernel
from sim.race.cars import Car


@kernel
def move(car: Record, model: Car, steering_angle: float, speed: float, seconds: float) -> None:
    steering = math.radians(min(max(steering_angle, -model.max_steering), model.max_steering))
    target_speed = min(max(speed, model.min_speed), model.max_speed)

    gain = (target_speed - car.velocity) * (1 - math.exp(-seconds / model.speed_lag))
    gain = min(max(gain, -model.braking * seconds), model.acceleration * seconds)
    velocity = car.velocity + gain

    asked = velocity * math.tan(steering) / (model.turning_length + model.understeer * velocity**2)
    grip_limit = model.grip / max(velocity, 1e-6)
    target_yaw_rate = grip_limit * math.tanh(asked / grip_limit)
    swing = (target_yaw_rate - car.yaw_rate) * (1 - math.exp(-seconds / model.steering_lag))

    turned = (car.yaw_rate + swing / 2) * seconds
    car.moved = (car.velocity + gain / 2) * seconds
    car.centre_x += car.moved * math.cos(car.yaw + turned / 2)
    car.centre_y += car.moved * math.sin(car.yaw + turned / 2)
    car.yaw = (car.yaw + turned + math.pi) % math.tau - math.pi
    car.velocity = velocity
    car.yaw_rate += swing
