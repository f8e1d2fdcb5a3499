"""What is known of each car, box and bot, as one record that numba and NumPy both read."""

import numpy as np

CAR_STATE = np.dtype(
    [
        # The body, at its centre, in radians
        ("centre_x", "f8"),
        ("centre_y", "f8"),
        ("yaw", "f8"),
        ("velocity", "f8"),
        ("slide", "f8"),  # to the left
        ("yaw_rate", "f8"),
        ("wheel_angle", "f8"),
        ("moved", "f8"),
        # The latest command, as given
        ("steering_angle", "f8"),
        ("speed", "f8"),
        # Measured at the nose, and named as in `params`
        ("x", "f8"),
        ("y", "f8"),
        ("heading", "f8"),
        ("progress", "f8"),
        ("projection_distance", "f8"),
        ("distance_from_center", "f8"),
        ("track_width", "f8"),
        ("steps", "f8"),
        ("sim_time", "f8"),
        # The race so far. Stations are metres along the centre line, counted on through laps
        ("station", "f8"),
        ("previous_station", "f8"),
        ("start_station", "f8"),
        ("race_time", "f8"),
        ("lap_started", "f8"),
        ("lap_time", "f8"),
        ("step_seconds", "f8"),
        ("penalty_left", "f8"),
        ("bots_held", "f8"),
        ("next_scan", "f8"),
        ("light", "f8"),
        ("random_state", "u8"),
        ("episode", "i8"),
        ("track", "i4"),
        ("route", "i4"),
        ("section", "i4"),
        ("waypoint_behind", "i4"),
        ("waypoint_ahead", "i4"),
        ("object_behind", "i4"),
        ("object_ahead", "i4"),
        ("laps", "i4"),
        ("resets", "i4"),
        ("reversing_steps", "i4"),
        ("immobile_steps", "i4"),
        ("status", "i1"),
        ("done", "?"),
        ("is_left_of_center", "?"),
        ("all_wheels_on_track", "?"),
        ("is_offtrack", "?"),
        ("is_reversed", "?"),
        ("is_crashed", "?"),
        ("object_in_camera", "?"),
        ("is_unseen", "?"),  # it has stepped or started since its sensors were read
    ],
    align=True,
)

OBJECT_STATE = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("yaw", "f8"),
        ("station", "f8"),
        ("distance_from_center", "f8"),
        ("side", "f8"),  # 1 for the left lane and -1 for the right, until a change is complete
        ("changes_lane_at", "f8"),
        ("is_left_of_center", "?"),
    ],
    align=True,
)
