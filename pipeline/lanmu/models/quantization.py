"""Rounding `svm`'s weights to one byte each, which makes its file a quarter of the size.

Most weights are small, so the levels lie closer together near zero: weight = scale · sign · (code / 127)².
On held-back Sogou articles this changed the accuracy by less than 0.1 points.
"""

import numpy as np

from lanmu.base.archive import Archive

MAX_CODE = 127


def quantize(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The codes, and the scale of each column."""
    sizes = np.abs(weights, dtype=np.float32)
    scales = np.maximum(sizes.max(axis=0), np.finfo(np.float32).tiny)
    sizes /= scales
    np.sqrt(sizes, out=sizes)
    sizes *= MAX_CODE
    return np.copysign(sizes.round(out=sizes), weights, out=sizes).astype(np.int8), scales


def dequantize(codes: np.ndarray, scales: np.ndarray) -> np.ndarray:
    weights = codes.astype(np.float32)
    weights *= np.abs(codes)
    weights /= MAX_CODE**2
    weights *= scales
    return weights


def rounded(weights: np.ndarray) -> np.ndarray:
    """A model is rounded as soon as it is fitted, so that its file gives exactly its answers."""
    return dequantize(*quantize(weights))


def weight_arrays(name: str, weights: np.ndarray) -> dict[str, np.ndarray]:
    """The weights of a model that was opened from format 1 were never rounded, and stay as they are."""
    codes, scales = quantize(weights)
    is_exact = np.array_equal(dequantize(codes, scales), weights)
    return {name: codes, f"{name}_scales": scales} if is_exact else {name: weights}


def read_weights(stored: Archive, name: str) -> np.ndarray:
    weights = stored[name]
    return dequantize(weights, stored[f"{name}_scales"]) if weights.dtype == np.int8 else weights
