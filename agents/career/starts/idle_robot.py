# After each of the robot's moves, this
# function says how many points it has earned.

STAR = (0, 4)  # reaching it ends the walk


def reward(state, action, next_state):
    if next_state == STAR:
        return 2  # for reaching the star
    return 1  # for any other move
