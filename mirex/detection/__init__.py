"""Audio to activations, and activations to segments."""
