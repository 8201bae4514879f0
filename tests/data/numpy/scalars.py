"""The scalar classes: construction, conversion, attributes, text, hashes and pickles."""

import copy
import datetime as dt
import math
import pickle
import warnings

import numpy as np


def show(*sources):
    for source in sources:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                result = repr(eval(source))
            except Exception as error:
                result = f"{type(error).__name__}: {error}"
        print(source, "->", result, *(f"[{it.category.__name__}: {it.message}]" for it in caught))


class Meters(np.float64):
    pass


class Small(np.int8):
    pass


def stored(dtype, value):
    array = np.zeros(1, dtype)
    array[0] = value
    return array


table = np.array([(1, 2.5, [1, 2])], [("a", "i4"), ("b", "f4"), ("c", "i2", 2)])
row = table[0]
for code in "?bBhHiIlLefdFD":
    kind = np.dtype(code).type
    one = kind(1)
    print([base.__name__ for base in kind.__mro__], repr(kind()), str(one), hash(one), one.item(), one.itemsize)
    print(pickle.dumps(one, 3), memoryview(one).format, one.real, one.imag, np.iterable(one), one[...].shape)

show("np.generic()", "np.int8(300)", "np.int8(-3.9)", "np.int8('12')", "np.uint8(-1)", "np.int8(np.int64(300))")
show("np.int64(2**63)", "np.uint64(2**64 - 1)", "np.int64(None)", "np.int64(math.nan)", "np.float32('x')")
show("np.float32(1e300)", "np.float16(70000)", "np.float64(None)", "np.float64(np.complex64(1j))", "np.float64([1])")
show("np.complex64(1, 2)", "np.complex128('1+2j')", "np.complex64(1j, 1)", "np.bool([1, 0])", "np.bool(3) is np.True_")
show("np.str_(1.5)", "np.bytes_('ab')", "np.bytes_(-2)", "np.str_('a\\0')", "np.str_('ab').dtype", "np.object_(1)")
show("np.void(3)", "np.void(b'az')", "np.void((1, 2), dtype='i,i')", "np.void(-1)", "np.void(1, dtype='i4')")
show("row", "row[-1]", "row['b']", "row[['a', 'b']]", "list(row)", "row.item()", "row.base is table", "row[3]")
show(
    "row['x']",
    "hash(row)",
    "row.__setitem__('c', 7), table",
    "row.__setitem__(0, 9), table",
    "copy.copy(row).base is table",
)
show("pickle.loads(pickle.dumps(row))", "table.view(np.recarray)[0]", "table.view(np.recarray)[0].b", "row == row")
show(
    "np.float64(1)[0]", "np.float64(1)[None]", "list(np.int64(1))", "len(np.int64(1))", "np.float64(1).flags.writeable"
)
show("np.int16(1).byteswap()", "np.float64(1).view('i8')", "np.float64(2.5).astype(int)", "np.float64(1).reshape(1, 1)")
show("round(np.float64(2.5))", "round(np.float64(2.675), 2)", "round(np.float32(2.55), 1)", "round(np.int64(25), -1)")
show("np.int8(-3).bit_count()", "np.float32(0.75).as_integer_ratio()", "float(np.complex64(1j))", "[1, 2][np.True_]")
show("f'{np.float32(0.1)} {np.int8(3):03d} {np.True_} {np.complex64(1j):.1f} {np.float64(0.5):.0%}'")
show("Meters(1)", "Meters(1) + 1", "Small(1)", "-Small(1)", "Small(1).dtype", "np.int8[int]", "np.floating[int]")
show("np.finfo('f2')", "np.finfo('f4').smallest_subnormal", "np.finfo(complex).eps", "np.finfo(int)", "np.iinfo('u2')")
for value in ["'12'", "1.9", "None", "b'7'", "[1, 2]", "np.int64(300)", "np.float64(math.nan)", "np.array(3)", "1j"]:
    show(*(f"stored({dtype!r}, {value})" for dtype in ["i1", "u1", ">f4", "c8", "U3", "S3", "O", "i,f"]))
for unit in ["Y", "W", "2D", "h", "s", "ns"]:
    show(f"np.datetime64(3, {unit!r})", f"np.timedelta64(3, {unit!r})", f"str(np.timedelta64(3, {unit!r}))")
show(
    "np.datetime64('NaT', 'D')",
    "np.datetime64(1)",
    "np.datetime64('2020-02-29').item()",
    "int(np.timedelta64(3, 'ns'))",
)
show("hash(np.datetime64(1, 'D')) == hash(np.datetime64(86400 * 10**9, 'ns')) == hash(dt.datetime(1970, 1, 2))")
show(
    "hash(np.timedelta64(-1, 'h')) == hash(dt.timedelta(hours=-1))",
    "np.datetime64('NaT', 's') == np.datetime64('NaT', 's')",
)
samples = [np.float16(1000), np.float32(0.1), np.float32(1e7), np.float64(1e16), np.complex64(1e7 + 1e-5j)]
samples += [np.complex128(complex(1, math.nan)), np.complex128(-0.0), np.True_, np.str_("a"), np.void(b"a"), row]
for legacy in [False, "2.2", "1.25", "1.13"]:
    with np.printoptions(legacy=legacy):
        print(samples, *samples)
grid = np.arange(6.0).reshape(2, 3)
grid[np.uint8(1), np.int64(-1)] = np.int8(7)
show("grid[np.int32(1), 2]", "grid[np.int64(-1)]", "grid[np.int64(2)]", "grid[np.True_].shape", "grid[np.float32(1)]")
