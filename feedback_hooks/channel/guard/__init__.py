"""The guard: what a change to the channel would close, lose or alter without anyone answering for it."""
