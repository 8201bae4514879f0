"""Resampling and comparing images."""

from enum import IntEnum
from typing import Any

import _charts_canvas
import numpy as np

_InterpolationType = IntEnum(
    "_InterpolationType",
    "NEAREST BILINEAR BICUBIC SPLINE16 SPLINE36 HANNING HAMMING HERMITE KAISER QUADRIC CATROM GAUSSIAN BESSEL MITCHELL "
    "SINC LANCZOS BLACKMAN",
    start=0,
)
globals().update(_InterpolationType.__members__)

__all__ = ["calculate_rms_and_diff", "resample"]
__all__.extend(_InterpolationType.__members__)


def _check_arrays(source: np.ndarray, result: np.ndarray) -> None:
    if not isinstance(source, np.ndarray) or not isinstance(result, np.ndarray):
        raise TypeError("resample(): incompatible function arguments: the input and the output must be arrays")
    if source.ndim != result.ndim:
        raise ValueError(f"Input ({source.ndim}D) and output ({result.ndim}D) arrays have different dimensionalities")
    for name, array in ("input", source), ("output", result):
        if array.ndim == 3 and array.shape[2] != 4:
            raise ValueError(
                f"3D {name} array must be RGBA with shape (M, N, 4), has trailing dimension of {array.shape[2]}"
            )
    if source.dtype != result.dtype:
        raise ValueError("Input and output arrays have mismatched types")
    if not result.flags.c_contiguous:
        raise ValueError("Output array must be C-contiguous")
    if not result.flags.writeable:
        raise ValueError("Output array must be writeable")


def _mesh(transform: Any, height: int, width: int) -> np.ndarray:
    """Where the middle of each pixel of the result comes from."""
    middles = np.stack(np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5), axis=-1).reshape(-1, 2)
    mesh = np.asarray(transform.inverted().transform(middles))
    if mesh.shape != middles.shape:
        raise RuntimeError(f"Inverse transformed mesh array should have shape {middles.shape}, not {mesh.shape}")
    return mesh


def resample(
    input_array: np.ndarray,
    output_array: np.ndarray,
    transform: Any,
    interpolation: int = 0,
    resample: bool = False,
    alpha: float = 1,
    norm: bool = False,
    radius: float = 1,
) -> None:
    """Draw one image on another through a transform. The weights of a filter always add up to one."""
    _check_arrays(input_array, output_array)
    is_affine = transform is None or transform.is_affine
    mapping = (transform, None) if is_affine else (None, _mesh(transform, *output_array.shape[:2]))
    source, result = input_array, output_array
    if source.dtype.char in "bhH":
        full = np.iinfo(source.dtype).max
        source, result = source / full, result / full
    _charts_canvas.resample(source, result, *mapping, interpolation, radius, resample, alpha)
    if result is not output_array:
        output_array[...] = np.rint(result * full)


def calculate_rms_and_diff(expected_image: Any, actual_image: Any) -> tuple[float, np.ndarray]:
    """The root of the mean square of the differences between two images, and the differences in colour."""
    from matplotlib.testing.exceptions import ImageComparisonFailure

    expected, actual = np.asarray(expected_image, np.uint8), np.asarray(actual_image, np.uint8)
    for name, image in ("Expected", expected), ("Actual", actual):
        if image.ndim != 3:
            raise ImageComparisonFailure(f"{name} image must be 3-dimensional, but is {image.ndim}-dimensional")
        if image.shape[2] not in (3, 4):
            raise ImageComparisonFailure(f"{name} image must be RGB or RGBA but has depth {image.shape[2]}")
    if expected.shape != actual.shape:
        raise ImageComparisonFailure(
            f"Image sizes do not match expected size: {expected.shape} actual size {actual.shape}"
        )
    difference = np.maximum(expected, actual) - np.minimum(expected, actual)
    rms = float(np.sqrt(np.square(difference, dtype=float).mean())) if difference.any() else 0.0
    return rms, np.ascontiguousarray(difference[..., :3])
