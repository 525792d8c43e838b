"""What -train may do with its list."""

import os

from mirex.errors import UsageError

FINE_TUNE, PRETRAINED, FROM_SCRATCH = MODES = ("fine-tune", "pretrained", "from-scratch")
VARIABLE = "MUSICSPEECH_TRAINING"  # evaluators pass no options


def default_mode() -> str:
    mode = os.environ.get(VARIABLE) or FINE_TUNE
    if mode not in MODES:
        raise UsageError(f"{VARIABLE} is {mode!r}; expected one of {', '.join(MODES)}")
    return mode
