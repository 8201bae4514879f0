"""The string functions, on fixed-width strings and on StringDType."""

import datetime
import pickle
import warnings
from random import Random
from zlib import crc32

import numpy as np
from numpy import array, datetime64, dtype, strings, timedelta64
from numpy.dtypes import StringDType

core = np._core._multiarray_umath
with_none = array(["a", None], StringDType(na_object=None))
with_nan = array(["a", np.nan], StringDType(na_object=np.nan))

CASES = [
    lambda: with_none + with_none,
    lambda: with_none * 2,
    lambda: with_none < with_none,
    lambda: np.maximum(with_none, with_none),
    lambda: strings.str_len(with_none),
    lambda: strings.str_len(with_nan),
    lambda: strings.isalpha(with_none),
    lambda: strings.find(with_none, "a"),
    lambda: strings.find(with_nan, "a"),
    lambda: strings.count(with_none, "a"),
    lambda: strings.startswith(with_none, "a"),
    lambda: strings.strip(with_none),
    lambda: strings.strip(with_none, "a"),
    lambda: strings.replace(with_nan, with_nan, "b"),
    lambda: strings.replace(with_nan[::-1], "a", with_nan),
    lambda: strings.expandtabs(with_none),
    lambda: strings.center(with_none, 3),
    lambda: strings.center(with_nan, 3),
    lambda: strings.zfill(with_none, 3),
    lambda: strings.partition(with_none, "a"),
    lambda: strings.partition(with_nan, "a"),
    lambda: strings.slice(with_none, 1),
    lambda: strings.slice(with_nan, 1),
    lambda: strings.upper(with_none),
    lambda: strings.upper(with_nan),
    lambda: np.isnan(with_none),
    lambda: np.logical_and(with_nan, with_none),
    lambda: with_none.astype("f"),
    lambda: with_none.astype("i"),
    lambda: with_nan.astype("i"),
    lambda: with_none.astype("?"),
    lambda: with_nan.astype("?"),
    lambda: with_none.astype("M8[s]"),
    lambda: with_none[1:].astype("M8[s]"),
    lambda: with_none[1:].astype("f"),
    lambda: with_none[1:].astype("i"),
    lambda: with_nan[1:].astype("i"),
    lambda: array(["2020"], "T").astype("M8"),
    lambda: array(["1"], "T").astype("m8"),
    lambda: array(["300"], "T").astype("u1"),
    lambda: array([1]).astype(StringDType(coerce=False)),
    lambda: np.zeros(1, "i,i").astype("T"),
    lambda: array(["a"], "T").astype("i,i"),
    lambda: array(["\ud800"]).astype("T"),
    lambda: array(["\ud800"], "T"),
    lambda: array([1.5], StringDType(coerce=False)),
    lambda: StringDType(1),
    lambda: StringDType(na_object=[]),
    lambda: hash(StringDType(na_object=[])),
    lambda: dtype(StringDType(), metadata={1: 2}),
    lambda: StringDType().na_object,
    lambda: array([b"a\0"], "V2").astype("T"),
    lambda: strings.index(["a"], "b"),
    lambda: strings.find([b"a"], "a"),
    lambda: array(["a"]) + array([b"a"]),
    lambda: array(["a"]) == array([b"a"]),
    lambda: np.equal(array(["a"]), array([b"a"])),
    lambda: array(["a"]) * 2,
    lambda: np.multiply(array(["a"]), 2),
    lambda: array(["a"]) + 1,
    lambda: array(["a"]) < 1,
    lambda: array(["a"]) == 1,
    lambda: strings.isdecimal([b"1"]),
    lambda: strings.str_len([1]),
    lambda: core._center(array(["a"]), 3, " "),
    lambda: core._replace(array(["a"]), "a", "b", 1),
    lambda: core._zfill(array(["a"]), 3),
    lambda: core._expandtabs(array(["a"]), 3),
    lambda: strings.partition(["a"], ""),
    lambda: strings.slice(["abc"], 1),
    lambda: strings.strip(["abc "], "a"),
    lambda: strings.center([b"a"], 3, "é"),
    lambda: np.maximum(array(["a"]), array(["b"])),
    lambda: strings.find(["a"], "a", 1.5),
    lambda: array(["a"], ">U1") + "b",
    lambda: strings.strip(array(["a "], ">U2")),
    lambda: strings.strip(["\0 a\0 "]),
    lambda: strings.strip([b"\0 a\0 "]),
    lambda: strings.strip(["a\0b"], "b"),
    lambda: strings.expandtabs(["\t" * 3], 2**62),
    lambda: core._slice(array(["a"]), 0, 1, 0),
    lambda: array(["a"], "T") == array([b"a"]),
    lambda: core.compare_chararrays(["a "], ["a"], "==", True),
    lambda: core.compare_chararrays(["a "], [b"a"], "==", True),
    lambda: core.compare_chararrays([1], [1], "==", True),
    lambda: core.compare_chararrays(["a"], ["a"], "x", True),
    lambda: core.compare_chararrays(array(["a"], "T"), ["a"], "==", True),
    lambda: core._vec_string([1], "U3", "upper"),
    lambda: core._vec_string(["a"], "U3", "zz"),
    lambda: core._vec_string(["a"], "U3", "upper", 1),
    lambda: core._vec_string(["ß"], "U", "upper"),
    lambda: core._vec_string("a", "O", "upper"),
    lambda: strings.mod("%r", [1.5]),
    lambda: strings.mod("%r", ["a"]),
]

for number, case in enumerate(CASES):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            outcome = repr(case())
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
    print(number, outcome, *sorted({f"[{entry.category.__name__}: {str(entry.message)[:45]}]" for entry in caught}))

random = Random(3)
for code, letters in [("S", "abAB1 -\t"), ("U", "abéß😊1 -\t"), ("T", "abéß😊1 -\t")]:
    words = array(["".join(random.choices(letters, k=random.randrange(7))) for _ in range(8)], code)
    part, other = array("a", code), array("-+", code)
    for name in [
        "str_len",
        "isalpha",
        "isalnum",
        "isspace",
        "islower",
        "istitle",
        "strip",
        "upper",
        "title",
        "expandtabs",
    ]:
        print(name, repr(getattr(strings, name)(words)))
    for name in ["find", "rfind", "count", "startswith", "endswith"]:
        print(
            name,
            [
                getattr(strings, name)(words, text, *ends).tolist()
                for text in [part, array("", code)]
                for ends in [(), (2,), (-3, -1), (4, 2)]
            ],
        )
    for name in ["center", "ljust", "rjust", "zfill", "multiply"]:
        print(name, repr(getattr(strings, name)(words, 5)))
    for name in ["add", "less", "equal", "lstrip", "partition", "rpartition"]:
        print(name, repr(getattr(strings, name)(words, part)))
    print(repr(strings.replace(words, part, other)), repr(strings.replace(words, array("", code), other, 2)))
    for bounds in [(2,), (1, -1), (None, None, -1), (-2, 0, -2), (9, -9, -3), (0, 9, 2)]:
        print(repr(strings.slice(words, *bounds)))
