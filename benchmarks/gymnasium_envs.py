"""Steps a second through `gymnasium.make`, with random actions, beside CarRacing and highway-env.

The peers need an environment of their own: pip install highway-env "gymnasium[box2d]"
"""

import argparse
import json
import subprocess
import sys
import time

SECONDS, REPEATS = 2.0, 3


def rate(module, name, size, options):
    import importlib

    import gymnasium

    importlib.import_module(module)
    env = gymnasium.make_vec(name, size, **options) if size else gymnasium.make(name, **options)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(50)]
    for seconds in (0.2, SECONDS):  # the first is to warm up
        steps, started = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < seconds:
            for action in actions:
                _, _, terminated, truncated, _ = env.step(action)
                if not size and (terminated or truncated):
                    env.reset()
            steps += len(actions) * (size or 1)
    return steps / elapsed


def main(track, peer_python):
    from common import show

    def measure(label, python, *case):
        command = [python, __file__, "--case", json.dumps(case)]
        runs = (subprocess.run(command, capture_output=True, check=True) for _ in range(REPEATS))
        return show(label, [float(run.stdout.split()[-1]) for run in runs], unit="steps/s")

    def ours(label, name, size, **options):
        return measure(label, sys.executable, "hairpin", f"Hairpin/{name}-v0", size, options)

    rays = ours("One car, rays", "Circuit", 0, track=track)
    camera = ours("One car, camera", "Circuit", 0, track=track, sensor="camera")
    ours("One car, 160x120 camera", "Circuit", 0, track=track, sensor="camera", image="exact")
    ours("256 cars, rays", "Circuit", 256, track=track)
    ours("1,024 cars, rays", "Circuit", 1024, track=track)
    ours("256 cars, camera", "Circuit", 256, track=track, sensor="camera")
    ours("One walker", "Grid", 0)
    ours("1,024 walkers", "Grid", 1024)
    if peer_python:
        peer = measure("highway-env's racetrack", peer_python, "highway_env", "racetrack-v0", 0, {})
        print(f"    One car with rays is {rays / peer:,.0f} times as fast")
        peer = measure("CarRacing", peer_python, "gymnasium", "CarRacing-v3", 0, {})
        print(f"    One car with the camera is {camera / peer:,.0f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track", nargs="?", default="Lakeside")
    parser.add_argument("--peer-python")
    parser.add_argument("--case", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.case:
        print(rate(*json.loads(args.case)))
    else:
        main(args.track, args.peer_python)
