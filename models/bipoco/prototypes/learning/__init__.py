"""Normal examples to a model."""
