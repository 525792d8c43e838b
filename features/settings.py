"""The numbers of the paper's sections 1 and 2, and what follows from them.

The paper gives no value for C, so each network is stored with its own.
"""

RATE = 22_050
SAMPLE_SECONDS = 5
HOP = 512  # 23 ms
OCTAVES = 6
BINS_PER_OCTAVE = 24
MIN_FREQUENCY = 80

SAMPLE_LENGTH = SAMPLE_SECONDS * RATE
FRAMES = SAMPLE_LENGTH // HOP + 1
FRAME_SECONDS = HOP / RATE
BINS = OCTAVES * BINS_PER_OCTAVE

# Stored files carry these, so that they never meet features of another kind.
CQT_SETTINGS = {
    "rate": RATE,
    "sample_seconds": SAMPLE_SECONDS,
    "hop": HOP,
    "octaves": OCTAVES,
    "bins_per_octave": BINS_PER_OCTAVE,
    "min_frequency": MIN_FREQUENCY,
}
