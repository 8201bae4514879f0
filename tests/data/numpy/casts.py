"""Casts between numbers, strings, objects and structures."""

import datetime
import pickle
import warnings
from random import Random
from zlib import crc32

import numpy as np
from numpy import array, datetime64, dtype, strings, timedelta64
from numpy.dtypes import StringDType

RULES = ["no", "equiv", "safe", "same_kind", "unsafe"]


def strictest(source, target):
    return [rule for rule in RULES if np.can_cast(source, target, rule)][:1]


def added_at(items, number):
    np.add.at(items, [0], number)
    return items


CASES = [
    lambda: (np.int8(0) == np.ma.array([0, 1], mask=[1, 0])).data,
    lambda: np.maximum(np.ones(1), np.zeros(1), np.zeros(1)),
    lambda: added_at(array([2**63], "u8"), 1),
    lambda: added_at(array([0], "u1"), 300),
    lambda: np.add.outer(1.5, np.ones(2, "f")),
    lambda: np.concatenate([array(["a"], "T"), "b\0"], axis=None),
    lambda: np.where([True, False], "b\0", array(["a"], "O")),
    lambda: dtype("f8", 0, 1),
    lambda: array([1.0]).astype("i", casting="safe"),
    lambda: array(1.0).astype("i", casting="safe"),
    lambda: array([1.5]).astype("i", casting="same_value"),
    lambda: array([1.5]).astype("U", casting="same_value"),
    lambda: array([1j]).astype("f"),
    lambda: array([1j]).astype("?"),
    lambda: array([1j]).astype("m8[s]"),
    lambda: array([np.nan, np.inf, -np.inf, 1e30, -1.5, 300.0, 2.0**63, 2.0**32 + 5]).astype("i8"),
    lambda: array([300.0, -1.0]).astype("u1"),
    lambda: array([-1.0]).astype("u8"),
    lambda: array([-1.0]).astype("u4"),
    lambda: array([1e300]).astype("f"),
    lambda: array([1e-300]).astype("f"),
    lambda: array([70000]).astype("e"),
    lambda: array([np.inf, 1e30, 1.5]).astype("m8[s]"),
    lambda: array([1]).astype("M8"),
    lambda: array([1]).astype("m8"),
    lambda: array([1]).astype(None),
    lambda: array([1]).astype("2f"),
    lambda: array([1]).astype("V"),
    lambda: array([1]).astype("V3"),
    lambda: array([b"ab"], "V2").astype("i"),
    lambda: array([b"12"], "V2").astype("i"),
    lambda: array([b"12"], "V2").astype("S"),
    lambda: array([b"12"], "V2").astype("U"),
    lambda: array(["12"]).astype("V"),
    lambda: array(["12"]).astype("V3"),
    lambda: array(["1.5"]).astype("i"),
    lambda: array([b"1.5"]).astype("i"),
    lambda: array(["x"]).astype("f"),
    lambda: array([b"x"]).astype("f"),
    lambda: array(["", "0", "False", " "]).astype("?"),
    lambda: array(["300"]).astype("u1"),
    lambda: array(["1+2j"]).astype("D"),
    lambda: array([b"1+2j"]).astype("D"),
    lambda: array(["é"]).astype("S"),
    lambda: array([b"\xff"]).astype("U"),
    lambda: np.zeros(1, "f,f").astype("f"),
    lambda: np.zeros(1, "f,f").astype("f,f,f"),
    lambda: np.zeros(1, "f,").astype("U"),
    lambda: np.zeros(1, "f,f").astype("V"),
    lambda: np.zeros(1, "f,f").astype("V8"),
    lambda: np.zeros(1, "f,f").astype("S"),
    lambda: array([1, "abc"], "O").astype("V"),
    lambda: array([b"abc"], "O").astype("V"),
    lambda: array([1.5, None], "O").astype("U"),
    lambda: array([], "O").astype("U"),
    lambda: array([], "U3").astype("M8"),
    lambda: array([1]).astype("f", copy=None),
    lambda: array([1]).astype("f", copy=np._CopyMode.NEVER),
    lambda: np.can_cast("f", np.dtypes.Float64DType),
    lambda: array([1.5, 2]).astype("S3"),
    lambda: array([1.5]).astype("V").dtype,
    lambda: array([None], "O").astype("f"),
    lambda: array([1], "m8[s]").astype("U"),
    lambda: array([1], "m8[s]").astype("T"),
    lambda: array([1]).astype("S0").dtype,
    lambda: array([1.0]).astype("M8[s]"),
    lambda: array([1], "M8[s]").astype("?"),
    lambda: array(["2020-01-01", "2020-01-01T01"]).astype("M8"),
    lambda: np.zeros(1, "2i,").astype("3i,"),
    lambda: np.ones(1, "2i,").astype("3i,"),
    lambda: np.ones(1, "2i,").astype("(2,2)i,"),
    lambda: np.ones(1, "(2,2)i,").astype("3i,"),
    lambda: array([(1, 2)], "O").astype("i,i"),
    lambda: array([np.nan], "f").astype("i1"),
    lambda: array([np.nan]).astype("u4"),
    lambda: array([np.float64(1.5)], dtype="U"),
    lambda: array([np.float32(1.5)], dtype="U"),
    lambda: array([np.int8(1)], dtype="U"),
    lambda: array([np.int8(1)], "O").astype("U"),
    lambda: array([np.float32(1.5)], "O").astype("U"),
    lambda: array([datetime64("2020")], dtype="U"),
    lambda: array([np.True_], dtype="S"),
    lambda: array([np.bytes_(b"ab")], "U"),
    lambda: array([b"ab"], "U"),
    lambda: array([np.int8(1)], "V"),
    lambda: array(["ab"], "V"),
    lambda: array([np.str_("ab")], "V"),
    lambda: array([b""], "V"),
    lambda: array([""], "U"),
    lambda: array([b"a", b"ab"], "V"),
    lambda: array(["ab"]).astype(">U"),
    lambda: array([1]).astype("c"),
    lambda: datetime64(type("N", (), dict(year=np.nan, month=np.nan, day=np.nan))()),
    lambda: array([1, 2], "i1").astype("?", casting="same_value"),
    lambda: array([1], "m8[s]").astype("m8[ms]", casting="same_value"),
    lambda: array(["a"]).astype("U1", casting="same_value"),
    lambda: array([1]).astype("i", casting="x"),
    lambda: array(["NaT"]).astype("M8"),
    lambda: array(["1"]).astype("m8"),
    lambda: np.zeros(2, "S0").astype("U"),
    lambda: array([b"\xff"], "T"),
    lambda: np.result_type("f", "M8"),
    lambda: np.result_type("M8", "f"),
    lambda: np.concatenate([array(["a"]), array([1], "M8[s]")]),
    lambda: np.result_type(1, "T"),
    lambda: np.result_type("a", array(["b"], "T")),
    lambda: array([np.float64(1.5)], "O").astype(StringDType(coerce=False)),
    lambda: (
        [
            (
                c,
                [k for k in ["no", "equiv", "safe", "same_kind", "unsafe"] if np.can_cast(c, "T", k)][0],
                [k for k in ["no", "equiv", "safe", "same_kind", "unsafe"] if np.can_cast("T", c, k)][0],
            )
            for c in [
                "?",
                "i",
                "f",
                "D",
                "V3",
                "O",
                "M8[s]",
                "m8[s]",
                StringDType(coerce=False),
                StringDType(na_object=None),
            ]
        ]
    ),
    lambda: (
        [
            strictest(*p)
            for p in [
                ("M8[s]", "U"),
                ("M8[s]", "U100"),
                ("m8[s]", "U"),
                ("m8[s]", "U3"),
                ("U3", "M8"),
                ("M8[s]", "V"),
                ("M8[s]", "V3"),
                ("O", "V"),
                ("O", "V8"),
                ("O", "O,O"),
                ("i,i", "O"),
                ("V3", "O"),
                ("V3", "V4"),
                ("V4", "V3"),
                ("i", "i,"),
                ("i,", "i"),
                ("i", "2i"),
                ("2i", "i"),
                ("2i", "2l"),
                ("2i", "3i"),
                ("2i", "(1,2)i"),
                ("V8", "2i"),
                ("2i", "V8"),
                ("i,i", "V8"),
                ("i,", "V4"),
                ("i", "V3"),
                ("O", "U"),
                ("S", "U"),
                ("U3", "U"),
                ("M8[s]", "M8"),
                ("M8[s]", "i8"),
                ("m8[s]", "i8"),
                (">i4", "i4"),
                ("l", "q"),
                ("i,i", "l,l"),
                ("l,l", "i,i"),
                (dtype("i1,i", align=True), "i1,i"),
                ("i,i", (np.record, "i,i")),
                (("i4", "i2,i2"), "i4"),
                ("V3", "U3"),
                ("V3", "S3"),
                ("S3", "V3"),
                ("2O", "O"),
                ("i,", "2i"),
                ("2i", "i,"),
            ]
        ]
    ),
]

for number, case in enumerate(CASES):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            outcome = repr(case())
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
    print(number, outcome, *sorted({f"[{entry.category.__name__}: {str(entry.message)[:45]}]" for entry in caught}))

random = Random(1)
numbers = array([random.uniform(0, 120) for _ in range(1500)] + [0])
for source in "?bBhHiIlLefdFD":
    items = numbers.astype(source)
    with warnings.catch_warnings(action="ignore"):
        layouts = [items, items[::-3], items[:1500].reshape(-1, 3)[:, :2], items.astype(items.dtype.newbyteorder())]
        print(source, *(sum(crc32(part.astype(target).tobytes()) for part in layouts) for target in "?bHilLefdD"))
    print(items[:2].astype("U"), items[:2].astype("S").astype(source), items[:2].astype("T"), items[:2].astype("O"))
