"""Atomic, versioned HDF5 files, and the cache of CQT-grams and waveforms."""
