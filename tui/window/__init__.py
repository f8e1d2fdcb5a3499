"""A real window, drawn by pygame in a process of its own."""

import os

import sim.render  # noqa: F401 - it silences pygame's greeting

os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
