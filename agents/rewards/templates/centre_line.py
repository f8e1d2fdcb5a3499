"""Pay most on the centre line, fading to nothing at the edge.

It pays for every step, so a slow lap earns more than a fast one.
Expect a careful driver.
"""


def reward_function(params):
    half_width = params["track_width"] / 2
    closeness = 1 - params["distance_from_center"] / half_width
    return float(max(closeness, 0.03) ** 2)
