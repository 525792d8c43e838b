"""Builds the list that the shipped parameters are trained on (../MODEL_CARD.md)."""
