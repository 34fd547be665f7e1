"""The repository: its root, its settings, git, and safe reads and writes."""
