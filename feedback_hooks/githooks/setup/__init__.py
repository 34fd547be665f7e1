"""`setup`: everything that a repository needs, in one command, and its removal."""
