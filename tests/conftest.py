import pytest
from hypothesis import settings

pytest_plugins = [
    f"fixtures.{name}" for name in ("commands", "outside", "racing", "screens", "training")
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own data, or the network."""
    monkeypatch.setenv("HAIRPIN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HAIRPIN_TRACKS_URL", (tmp_path / "no-tracks").as_uri())
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")  # nor opens a window on the user's screen
    return tmp_path / "home"
