"""Putting the hooks in place and checking them: `setup`, `install` and `doctor`."""
