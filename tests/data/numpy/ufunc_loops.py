"""Every ufunc on every type: the dtypes, values, warnings and errors of its results."""

import warnings
import zlib

import numpy as np

CODES = "?bBhiIlLefdFD"
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 7.0, 100.0, np.inf, -np.inf, np.nan]
# The last digit of these depends on the processor, and so does the sign that they give to a tie of zeros.
ROUNDED = "arc sin cos tan exp log cbrt power hypot".split()
TIED = "maximum", "minimum", "fmax", "fmin"


def sample(code):
    if code in "efd":
        return np.array(SPECIAL, code)
    if code in "FD":
        return np.array([0, 1, -1, 1j, 0.5 - 2j, -3 + 4j, 2.5], code)
    if code == "?":
        return np.array([False, True])
    limits = np.iinfo(code)
    return np.array([0, 1, 2, 3, 7, 64, limits.max, limits.min, *([-1, -5] if limits.min else [])], code)


def digest(name, result):
    if result.dtype.kind == "c":
        return digest(name, result.real) + digest(name, result.imag)
    if result.dtype.kind != "f":
        return repr(result.tolist())
    if any(word in name for word in ROUNDED):
        digits = {2: 1, 4: 2, 8: 9}[result.itemsize]
        return " ".join(f"{0 if abs(item) < 1e-4 else item:.{digits}e}" for item in result.ravel().tolist())
    return repr([item + 0.0 if name in TIED else item for item in result.ravel().tolist()])


def outcome(ufunc, *operands):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            results = ufunc(*operands)
        except (TypeError, ValueError) as error:
            return type(error).__name__
    results = results if isinstance(results, tuple) else (results,)
    text = "".join(digest(ufunc.__name__, result) for result in results)
    faults = "".join(str(warning.message)[0] for warning in caught)
    return f"{''.join(result.dtype.char for result in results)}:{zlib.crc32(text.encode()) % 46656:x}{faults and '!'}{faults}"


UFUNCS = {it.__name__: it for it in vars(np).values() if isinstance(it, np.ufunc) and it.signature is None}
for name, ufunc in sorted(UFUNCS.items()):
    operands = [(items,) if ufunc.nin == 1 else (items[:, None], items) for items in map(sample, CODES)]
    print(name, ufunc.identity, *(outcome(ufunc, *each) for each in operands))


np.seterr(all="ignore")


def result_code(ufunc, *operands):
    try:
        return ufunc(*operands).dtype.char
    except (TypeError, OverflowError) as error:
        return type(error).__name__[0]


ones = [np.ones(1, code) for code in CODES] + [True, 1, 300, 1.0, 1j, np.float32(1), np.int8(1)]
for ufunc in np.add, np.divide, np.floor_divide, np.power, np.arctan2, np.bitwise_or, np.less, np.ldexp, np.logical_or:
    print(ufunc.__name__, *("".join(result_code(ufunc, a, b) for b in ones) for a in ones))
