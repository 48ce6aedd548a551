"""The built-in games, and how any game is found."""
