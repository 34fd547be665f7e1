"""Threads: what is said about an entry, as event files that never change."""
