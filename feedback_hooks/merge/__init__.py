"""Mending IDs, and merging three versions of the channel by whole entry and issue."""
