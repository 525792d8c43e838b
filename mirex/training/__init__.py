"""Pretraining on scenes, and fine-tuning on a contest list."""
