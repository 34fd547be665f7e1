"""The public functions for gates, coach reports, schemas and set-up. The others are in `actions` and `reports`.

`root` is the repository's root; by default it is found as the command line finds it. Nothing here prints.
Bad input raises InvalidInputError, except where a result carries `diagnostics` for it.

This module imports nothing, so that a hook loads only the subject that it runs.
"""
