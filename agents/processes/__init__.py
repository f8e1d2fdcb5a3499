"""Workers, so that nothing slow, and no user's code, runs in the app or the command."""
