import numpy as np
import pytest
from helpers import clip, quiet
from hypothesis import given
from hypothesis import strategies as st

from features import cqt_gram
from features.audio.recording import Reader, Recording
from features.compression import moving_levels
from features.picture import MAX_COLUMNS, Picture
from features.samples import samples
from features.settings import RATE


def spans(signal):
    found = samples(Recording.from_array(signal, RATE))
    return [(start / RATE, len(part) / RATE) for start, part in found]


def test_samples_hold_all_but_digital_silence():
    signal = np.r_[quiet(2), clip("music", 0, 7), quiet(9), clip("music", 0, 6) / 300]
    assert spans(signal) == [(2, 5), (7, 2), (18, 5), (23, 1)]


def test_a_clip_under_a_second_is_repeated():
    assert spans(clip("music", 0, 0.3)) == [(0, 1)]


@given(
    st.lists(st.integers(0, 9), min_size=1, max_size=8),
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 20)), max_size=8),
)
def test_a_reader_slices_blocks_as_if_joined(sizes, slices):
    whole = np.arange(sum(sizes))
    reader, start = Reader(np.split(whole, np.cumsum(sizes))), 0
    for advance, length in slices:
        start += advance
        assert list(reader.read(start, start + length)) == list(whole[start : start + length])


def test_quiet_talk_beside_a_jingle_keeps_its_own_level():
    talk = clip("speech", 0, 12) / 100
    beside = moving_levels(cqt_gram(np.r_[clip("music", 0, 3), talk]))[-480:]
    assert beside == pytest.approx(moving_levels(cqt_gram(talk))[-480:], rel=0.3)


def test_a_picture_of_a_long_gram_is_its_mean_over_columns():
    gram, picture = np.random.default_rng(0).random((3 * MAX_COLUMNS, 144), "f"), Picture()
    for first in range(0, len(gram), 999):
        picture.add(first, gram[first : first + 999])
    np.testing.assert_allclose(picture.gram, gram.reshape(-1, 4, 144).mean(axis=1), rtol=1e-5)
