# The robot starts at the bottom left, and should walk to the flag at the top right.
# After each move, this function says how many points that move has earned.
# The robot learns to do whatever earns the most.

FLAG = (0, 4)


def reward(state, action, next_state):
    if next_state == FLAG:
        return 2  # for reaching the flag, which ends the walk
    return 1  # for any other move
