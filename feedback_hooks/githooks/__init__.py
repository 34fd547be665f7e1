"""Each git hook's policy, the hook runners, `install` and `doctor`."""
