"""What each git hook does."""
