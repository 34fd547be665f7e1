"""The one model: what a piece of feedback is, where it is kept, how it is loaded, and how it stands."""
