"""Results as text, as JSON and in the forges' formats."""
