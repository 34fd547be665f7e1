"""The programs that start git hooks, and their quirks: pre-commit, prek, lefthook, husky and git's config."""
