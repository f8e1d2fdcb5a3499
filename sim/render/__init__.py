"""Pictures of the race, drawn by pygame. They need no display and no `pygame.init()`."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
