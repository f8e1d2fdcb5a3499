"""Steps a second through `gymnasium.make`, beside CarRacing and highway-env."""

import json
import sys
import time

from common import Table, median, printed_number, ratio

SECONDS = 1.0


def rate(module, name, size, options):
    import importlib

    import gymnasium

    importlib.import_module(module)
    env = gymnasium.make_vec(name, size, **options) if size else gymnasium.make(name, **options)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(20)]
    for seconds in (0.2, SECONDS):  # the first is to warm up
        steps, started = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < seconds:
            for action in actions:
                _, _, terminated, truncated, _ = env.step(action)
                if not size and (terminated or truncated):
                    env.reset()
            steps += len(actions) * (size or 1)
    return steps / elapsed


def rate_of(python, module, name, size, **options):
    """In a process of its own. A size of 0 is a single environment."""
    return printed_number(python, __file__, json.dumps([module, name, size, options]))


def environments(setup):
    peer_python, table = setup.need("peer_python"), Table("", "Steps a second", "Hairpin's lead")

    def measure(label, *case, ours=None, **options):
        rates = [rate_of(*case, **options) for _ in setup.seeds]
        table.add(label, median(rates), ratio(ours, rates) if ours else "")
        return rates

    circuit, grid = ((sys.executable, "hairpin", f"Hairpin/{n}-v0") for n in ("Circuit", "Grid"))
    rays = measure("One car, rays", *circuit, 0)
    measure("highway-env's racetrack", peer_python, "highway_env", "racetrack-v0", 0, ours=rays)
    camera = measure("One car, 52x39 camera", *circuit, 0, sensor="camera")
    measure("CarRacing, 96x96 in colour", peer_python, "gymnasium", "CarRacing-v3", 0, ours=camera)
    measure("One car, 160x120 camera", *circuit, 0, sensor="camera", image="exact")
    measure("256 cars, rays", *circuit, 256)
    measure("1,024 cars, rays", *circuit, 1024)
    measure("256 cars, camera", *circuit, 256, sensor="camera")
    measure("One grid walker", *grid, 0)
    measure("1,024 grid walkers", *grid, 1024)
    return table


if __name__ == "__main__":
    print("\n", rate(*json.loads(sys.argv[1])))
