"""Whether each hook will fire, and what to type if it will not."""
