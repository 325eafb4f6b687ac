"""numba kernels: arrays in, arrays out, with the GIL released. Load them with `load_kernels()`."""

from lanmu.tagger.kernels.counting import count, fingerprint
from lanmu.tagger.kernels.grams import number_grams
from lanmu.tagger.kernels.sketches import sketch
from lanmu.tagger.kernels.terms import cut
from lanmu.tagger.kernels.trie import build_trie, find_loose

__all__ = ["build_trie", "count", "cut", "find_loose", "fingerprint", "number_grams", "sketch"]
