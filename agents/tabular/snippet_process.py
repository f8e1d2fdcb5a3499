"""The worker behind `snippet.with_snippet`."""

from agents.processes import guard
from agents.processes.worker import Channel
from sim.grid.snippet import SnippetHost
from sim.grid.world import World
from sim.usercode.source import Sources


def serve(channel: Channel, sources: Sources, world: World) -> None:
    host, output = SnippetHost(sources, seed=0), guard.capture_output()
    with guard.reporting(host, channel):
        channel.send(host.tabulate(world))
    channel.send(output.take_lines())
