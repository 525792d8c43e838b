"""The constant-Q transform: YAAFE, our equal of it, and its form for long recordings."""
