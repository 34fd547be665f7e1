"""The other tools that run git hooks, and how to read what each is set up to run."""
