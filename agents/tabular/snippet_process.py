"""The worker behind `snippet.with_snippet`."""

from agents import guard
from agents.worker import Channel
from sim.grid.snippet import SnippetHost
from sim.grid.world import World
from sim.usercode.faults import RewardError
from sim.usercode.source import Sources


def serve(channel: Channel, sources: Sources, world: World) -> None:
    host, output = SnippetHost(sources, seed=0), guard.capture_output()
    guard.watch(host, lambda fault: channel.send(RewardError(fault)))
    try:
        channel.send(host.tabulate(world))
        channel.send(output.take_lines())
    except RewardError as error:
        channel.send(error)
