"""The contest's steps, and the model in its scratch folder."""
