"""Holding a tool call, a tree, a commit or a pull request to the rules."""
