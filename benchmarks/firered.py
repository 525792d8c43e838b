"""FireRedVAD's event detector through onnxruntime, as the peer that speed.py times.

It runs in an environment of its own: python firered.py MODEL_FOLDER AUDIO...
"""

import sys
from pathlib import Path

import kaldi_native_fbank
import kaldiio
import numpy as np
import onnxruntime
import soundfile
import soxr

RATE, BANDS = 16_000, 80


def filter_banks(path: str) -> np.ndarray:
    signal, rate = soundfile.read(path, dtype="float32", always_2d=True)
    mono = signal @ np.full(signal.shape[1], 32768 / signal.shape[1], np.float32)
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, BANDS
    banks = kaldi_native_fbank.OnlineFbank(options)
    banks.accept_waveform(
        RATE, (mono if rate == RATE else soxr.resample(mono, rate, RATE)).tolist()
    )
    return np.array([banks.get_frame(i) for i in range(banks.num_frames_ready)])


def main() -> None:
    folder, *paths = sys.argv[1:]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(Path(folder, "fireredvad_aed.onnx"), options)
    sums = kaldiio.load_mat(str(Path(folder, "cmvn.ark")))
    mean, square = (sums[:, :BANDS] / sums[0, BANDS]).astype(np.float32)
    for path in paths:
        standardised = (filter_banks(path) - mean) / np.sqrt(square - mean**2)
        speech, singing, music = session.run(None, {"feat": standardised[None]})[0][0].mean(axis=0)
        print(path, "speech" if speech > max(singing, music / 2) else "music", sep="\t")


if __name__ == "__main__":
    main()
