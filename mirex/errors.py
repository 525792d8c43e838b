"""Every error that a user can meet. Their root is MusicSpeechError."""

from features.errors import MusicSpeechError, SetupError, StorageError, UnreadableAudioError

__all__ = ["MusicSpeechError", "SetupError", "StorageError", "UnreadableAudioError", "UsageError"]


class UsageError(MusicSpeechError):
    """A wrong call, list or folder."""
