"""A package whose member pauses."""
