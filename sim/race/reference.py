"""Every key of `params`, with its type and meaning."""

REFERENCE = {
    "x": ("float", "The car's nose, in metres. Every track measure uses this point."),
    "y": ("float", "The car's nose, in metres."),
    "heading": ("float", "Degrees anticlockwise from the x axis, -180 to 180."),
    "speed": ("float", "The speed commanded, in m/s, not the speed reached."),
    "steering_angle": ("float", "The steering commanded, in degrees. Positive is left."),
    "steps": ("float", "Steps in this episode, 15 a second. The first call has 2.0."),
    "progress": ("float", "Percent of a lap since this episode's start, up to 100. It can fall."),
    "projection_distance": ("float", "Metres along the centre line from waypoint 0."),
    "distance_from_center": ("float", "Metres from the centre line, never negative."),
    "is_left_of_center": ("bool", "Left as seen in the direction of the race."),
    "track_width": ("float", "The road's width at this place, in metres."),
    "track_length": ("float", "The centre line's length, in metres."),
    "waypoints": ("list of (x, y)", "The centre line in driving order. The last equals the first."),
    "closest_waypoints": ("[int, int]", "The waypoint behind the nose, and the one ahead."),
    "all_wheels_on_track": ("bool", "All four wheels are on the road."),
    "is_offtrack": ("bool", "No wheel is on the road. The episode ends here."),
    "is_reversed": ("bool", "The track is driven against its file's order. Not 'wrong way'."),
    "sim_time": ("float", "The simulator's clock, in seconds. It runs on between episodes."),
    "is_crashed": ("bool", "The car has hit an object. False in a time trial."),
    "object_in_camera": ("bool", "The next object is in view. False in a time trial."),
    "closest_objects": ("[int, int]", "The object behind, and the one ahead. [0, 0] with none."),
    "objects_location": ("list of [x, y]", "Each object's place. Empty in a time trial."),
    "objects_distance": ("list of float", "Each object's metres from waypoint 0."),
    "objects_distance_from_center": ("list of float", "Each object's metres off the centre line."),
    "objects_left_of_center": ("list of bool", "Each object's side of the centre line."),
    "objects_speed": ("list of float", "Each object's speed, in m/s."),
    "objects_heading": ("list of float", "Each object's heading, in radians. 0 for a box."),
}

ARGUMENTS_OF_2018 = (
    *("on_track", "x", "y", "distance_from_center", "car_orientation", "progress", "steps"),
    *("throttle", "steering", "track_width", "waypoints", "closest_waypoint"),
)
"""What a reward took, in this order, before there was `params`."""
