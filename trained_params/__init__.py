"""The shipped parameters, and the audio that fine-tuning rehearses on (MODEL_CARD.md)."""

from pathlib import Path

SHIPPED = Path(__file__).with_name("musicspeech.h5")
REHEARSAL = Path(__file__).with_name("rehearsal")  # LABEL.opus: excerpts of 5 s, end to end
