"""Every way of spelling a dtype, its attributes, and promotion."""

import datetime
import pickle
import warnings
from random import Random
from zlib import crc32

import numpy as np
from numpy import array, datetime64, dtype, strings, timedelta64
from numpy.dtypes import StringDType

RULES = ["no", "equiv", "safe", "same_kind", "unsafe"]

CASES = [
    lambda: ([(n, getattr(np.dtypes, n).__name__) for n in sorted(np.dtypes.__all__)]),
    lambda: (
        dtype("i4,O").__reduce__(),
        dtype("i4,i1", align=True).__reduce__(),
        dtype("2f4").__reduce__(),
        dtype("M8[3s]").__reduce__(),
        dtype("f8", metadata={1: 2}).__reduce__(),
        dtype((np.record, "i4,i4")).__reduce__(),
        dtype("U3").__reduce__(),
        dtype("M8[3s]", metadata={1: 2}).__reduce__(),
        dtype("V3").__reduce__(),
    ),
    lambda: (
        dtype("<f8") is dtype("f8"),
        dtype("<f8").byteorder,
        dtype("f8").newbyteorder("<").byteorder,
        dtype("f8").newbyteorder("=").isbuiltin,
        dtype("S") is dtype("S"),
        dtype("M8[s]").isbuiltin,
        dtype(">i1").byteorder,
        dtype("2O").flags,
        dtype("2f4").flags,
        dtype("2U3").flags,
        dtype([("a", "U3")]).flags,
        dtype("i4,i4").isbuiltin,
    ),
    lambda: dtype("a3"),
    lambda: dtype("a"),
    lambda: dtype("xyz"),
    lambda: dtype(3),
    lambda: dtype(()),
    lambda: dtype((1, 2, 3)),
    lambda: dtype([1]),
    lambda: dtype([("a",)]),
    lambda: dtype([(1, "f")]),
    lambda: dtype([("a", "f"), ("a", "f")]),
    lambda: dtype([(("a", "a"), "f")]),
    lambda: dtype([(("t", "a"), "f"), ("t", "f")]),
    lambda: dtype([(("t", "a", "b"), "f")]),
    lambda: dtype([((1, 2), "f")]),
    lambda: dtype([("", "f"), (("t", ""), "f")]),
    lambda: dtype([((1, ""), "f")]),
    lambda: dtype([("a", "T")]),
    lambda: dtype(("T", 2)),
    lambda: dtype("T,i"),
    lambda: dtype(">T"),
    lambda: dtype("T3"),
    lambda: dtype([("a", "f", 1, 2)]),
    lambda: dtype({"names": ["a"], "formats": []}),
    lambda: dtype({"names": [1], "formats": ["f"]}),
    lambda: dtype({"names": ["a", "a"], "formats": ["f", "f"]}),
    lambda: dtype({"names": ["a", "b"], "formats": ["f", "f"], "titles": ["b", None]}),
    lambda: dtype({"names": ["a", "b"], "formats": ["f", "f"], "titles": ["t", "t"]}),
    lambda: dtype({"names": ["a"], "formats": ["f"], "itemsize": 2}),
    lambda: dtype({"names": ["a"], "formats": ["f"], "itemsize": 6}, align=True),
    lambda: dtype({"names": ["a"], "formats": ["f"], "offsets": [1]}, align=True),
    lambda: dtype({"names": ["a"], "formats": ["f"], "aligned": 1}),
    lambda: dtype({"names": ["a", "b"], "formats": ["O", "f"], "offsets": [0, 1]}),
    lambda: dtype({"names": ["a"], "formats": ["f", "f"]}),
    lambda: dtype({"names": ["a"], "formats": ["f"], "metadata": {1: 2}}).metadata,
    lambda: dtype({}),
    lambda: dtype({"names": ["a"], "formats": ["f"], "offsets": [-1]}),
    lambda: dtype(("S", -1)),
    lambda: dtype(("S", "x")),
    lambda: dtype(("S", (2,))),
    lambda: dtype(("f", -1)),
    lambda: dtype(("f", "x")),
    lambda: dtype(("f", 1.5)),
    lambda: dtype(("f", "f8")),
    lambda: dtype(("f8", "O")),
    lambda: dtype(("i4", "i2,i2")),
    lambda: dtype(("f4", "i4")),
    lambda: dtype(("f", {1: 2})),
    lambda: dtype((dtype("f", metadata={1: 2}), {3: 4})).metadata,
    lambda: dtype(("f", (1,) * 65)),
    lambda: dtype(("V", "i4,i4")),
    lambda: dtype(("f", None)),
    lambda: dtype(("S3", 2)),
    lambda: dtype(("U", 2**62)),
    lambda: dtype("U2147483647"),
    lambda: dtype("S2147483648"),
    lambda: dtype(("f", [])),
    lambda: dtype(("f", [2])),
    lambda: dtype("int0"),
    lambda: dtype("Float64"),
    lambda: dtype("O8"),
    lambda: dtype("O4"),
    lambda: dtype(""),
    lambda: dtype("f8 "),
    lambda: dtype("b1"),
    lambda: dtype("?1"),
    lambda: dtype("c8"),
    lambda: dtype("i 4"),
    lambda: dtype(">float64"),
    lambda: dtype("<int"),
    lambda: dtype(np.floating),
    lambda: dtype(np.integer),
    lambda: dtype(np.generic),
    lambda: dtype(dtype),
    lambda: dtype(np.dtypes.Float64DType),
    lambda: dtype(list),
    lambda: dtype(memoryview),
    lambda: dtype(array([1])),
    lambda: dtype(np.float32(1)),
    lambda: dtype("f", align=3),
    lambda: dtype("f", align=None),
    lambda: dtype("f", copy=True).isbuiltin,
    lambda: dtype("f", metadata=1),
    lambda: dtype(),
    lambda: (dtype("p"), dtype("n").char, dtype("P"), dtype("i8").char, dtype("u8").char),
    lambda: dtype(b"\xff"),
    lambda: dtype("()f"),
    lambda: dtype("l8"),
    lambda: dtype("d8"),
    lambda: dtype("i0"),
    lambda: dtype("f0"),
    lambda: dtype("M8[x]"),
    lambda: dtype("M8["),
    lambda: dtype("M8s"),
    lambda: dtype("M8[s]x"),
    lambda: dtype("M8[0s]"),
    lambda: dtype("M8[s/0]"),
    lambda: dtype("M8[as/10]"),
    lambda: dtype("M8[generic/10]"),
    lambda: dtype("M8[]"),
    lambda: dtype("M8[B]"),
    lambda: dtype("M8[generic]"),
    lambda: dtype("M8[2generic]"),
    lambda: dtype("M8[2]"),
    lambda: dtype("M4"),
    lambda: datetime64(1, "x"),
    lambda: datetime64(1, 3),
    lambda: datetime64(1, ("s",)),
    lambda: datetime64(1, (1, 1)),
    lambda: datetime64(1, ("s", 0)),
    lambda: datetime64(1, ("s", 1, 10)),
    lambda: datetime64(1, ("s", 1, 1, 1)),
    lambda: datetime64(1, ("s", 1, 1, 2)),
    lambda: datetime64(1, ""),
    lambda: datetime64(1, "s/x"),
    lambda: dtype("f")["a"],
    lambda: dtype("f,f")["a"],
    lambda: dtype("f,f")[2],
    lambda: dtype("f,f")[1.0],
    lambda: dtype("f,f")[["f0", "f0"]],
    lambda: dtype("f,f")[["x"]],
    lambda: dtype([(("t", "a"), "f")])[["t"]],
    lambda: dtype("f") * 2,
    lambda: 2 * dtype("f"),
    lambda: dtype("f") * -1,
    lambda: len(dtype("f")),
    lambda: setattr(dtype("f"), "names", ("a",)),
    lambda: setattr(dtype("f,f"), "names", ("a", "a")),
    lambda: setattr(dtype("f,f"), "names", ("a",)),
    lambda: setattr(dtype("f,f"), "names", ("a", 1)),
    lambda: setattr(dtype("f,f"), "names", 1),
    lambda: delattr(dtype("f,f"), "names"),
    lambda: dtype("f").newbyteorder("x"),
    lambda: dtype("f").newbyteorder(1),
    lambda: StringDType().newbyteorder(),
    lambda: (
        dtype("f") == None,
        dtype("d") == None,
        dtype("f") == "zz",
        dtype("f") == np.floating,
        dtype("f") == (1, 2),
        dtype("f") < "d",
        dtype("f") == np.dtypes.Float32DType,
    ),
    lambda: dtype("f") == ("f", -1),
    lambda: dtype[int, int],
    lambda: list(dtype("f,f")),
    lambda: dtype("f").__setstate__(dtype(">f").__reduce__()[2]),
    lambda: dtype("f"),
    lambda: type("X", (dtype,), {}),
    lambda: type("X", (np.dtypes.Float64DType,), {}),
    lambda: np.promote_types("f", "M8"),
    lambda: np.result_type(1, "M8"),
    lambda: np.result_type(1, "S"),
    lambda: np.result_type(1.0, "m8"),
    lambda: np.result_type(),
    lambda: np.promote_types("V3", "V4"),
    lambda: np.promote_types("V8", "f,f"),
    lambda: np.promote_types("2f", "3f"),
    lambda: np.promote_types("m8[s]", "M8[D]"),
    lambda: np.promote_types("m8[Y]", "M8[D]"),
    lambda: np.promote_types("m8[Y]", "m8[D]"),
    lambda: np.promote_types("m8[s]", "m8[as]"),
    lambda: np.promote_types("M8[s]", "U"),
    lambda: np.promote_types("m8[s]", "U"),
    lambda: np.promote_types("V3", "S3"),
    lambda: np.promote_types("T", "U"),
    lambda: np.promote_types("T", "S"),
    lambda: np.promote_types("T", "i"),
    lambda: np.promote_types("T", "O"),
    lambda: np.promote_types(StringDType(na_object=None), StringDType(na_object=np.nan)),
    lambda: np.promote_types(StringDType(na_object=None), StringDType(coerce=False)),
    lambda: (
        [np.promote_types(a, b).char for a, b in ["lq", "ql", "LQ", "QL", "lQ", "Iq", "Il", "iI", "dg", "gF", "Dg"]]
    ),
    lambda: np.result_type([1]),
    lambda: np.result_type(2**70),
    lambda: np.result_type(2**63),
    lambda: np.result_type(True, 1),
    lambda: np.result_type(None),
    lambda: np.can_cast(1, "f"),
    lambda: np.can_cast("f", None),
    lambda: np.can_cast("f", "f", "x"),
    lambda: np.can_cast("f", "f", 1),
    lambda: np.can_cast("f", "f", "same_value"),
    lambda: np.can_cast([1], "f"),
    lambda: (
        [
            np.min_scalar_type(x)
            for x in (
                1,
                -1,
                256,
                2**63,
                2**70,
                1.0,
                65000.0,
                1e5,
                3.4e38,
                1e50,
                np.inf,
                1j,
                1e50j,
                True,
                "ab",
                [1],
                np.nan,
            )
        ]
    ),
    lambda: np.dtypes.Float64DType(1),
    lambda: np.dtypes.VoidDType(3),
    lambda: np.dtypes.DateTime64DType("s"),
    lambda: np.dtypes.StrDType(),
    lambda: np.dtypes.StrDType(-1),
    lambda: np.dtypes.StrDType(2**40),
    lambda: np.dtypes.IntegerAbstractDType(),
    lambda: np.dtypes.IntegerAbstractDType.type,
    lambda: np.dtypes.Float64DType,
    lambda: np.issubdtype(1, float),
    lambda: np.issubdtype(np.floating, np.number),
    lambda: np.issubdtype(array([1]), int),
    lambda: dtype(np.number),
    lambda: dtype(np.unsignedinteger),
    lambda: dtype(np.complexfloating),
    lambda: dtype(np.character),
    lambda: dtype(np.flexible),
    lambda: dtype(np.inexact),
    lambda: np.zeros(1, np.dtypes.Float32DType),
    lambda: array([1], dtype=dtype),
    lambda: dtype("f", metadata={1: 2}).newbyteorder().metadata,
    lambda: np.promote_types(dtype("f", metadata={1: 2}), dtype("f", metadata={1: 2})).metadata,
    lambda: (
        [
            np.promote_types(x, x).metadata
            for x in [dtype("f", metadata={1: 2}), dtype("U3", metadata={1: 2}), dtype("M8[s]", metadata={1: 2})]
        ]
    ),
    lambda: np.result_type(dtype("f", metadata={1: 2})).metadata,
    lambda: dtype(("i4", "i2,i2")) == dtype("i4"),
    lambda: dtype("i,i") == dtype((np.record, "i,i")),
    lambda: dtype("f", metadata={1: 2}).__reduce__(),
    lambda: dtype("f").__setstate__((9, "<", None, None, None, -1, -1, 0)),
    lambda: dtype("f", copy=True).__setstate__((9, "<", None, None, None, -1, -1, 0)),
    lambda: dtype("V8", copy=True).__setstate__((3, "<", None, ("a",), None, 8, 1, 0)),
    lambda: dtype("V8", copy=True).__setstate__((3, "<", 1, None, None, 8, 1, 0)),
    lambda: np.result_type(np.dtypes.Float32DType),
    lambda: np.promote_types(None, "f"),
    lambda: np.result_type("S", "U"),
    lambda: np.result_type("a string"),
    lambda: np.can_cast(np.float32(1), "d"),
    lambda: memoryview(np.zeros(2, "M8[s]")),
    lambda: memoryview(np.zeros(2, [("a:b", "i")])),
    lambda: memoryview(np.zeros(2, {"names": ["a", "b"], "formats": ["i", "i"], "offsets": [4, 0]})),
]

for number, case in enumerate(CASES):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            outcome = repr(case())
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
    print(number, outcome, *sorted({f"[{entry.category.__name__}: {str(entry.message)[:45]}]" for entry in caught}))

CODES = [*"?bBhHiIlLqQefdFDO", "S3", "U3", "V3", "M8[s]", "m8[s]", "T"]


def promoted(a, b):
    try:
        return np.promote_types(a, b).str
    except TypeError:
        return "-"


for a in CODES:
    print(a, *(promoted(a, b) for b in CODES))
    print(a, *(sum(np.can_cast(a, b, rule) for rule in RULES) for b in CODES))

for spec in [
    ">i4",
    "i1,f8",
    ">U3",
    "2f4",
    "m8[7h]",
    [(("title", "a"), "O"), ("b", "i2,i2", (2, 3))],
    (np.record, "i,i"),
]:
    for align in [False, True]:
        own = dtype(spec, align=align)
        copy = pickle.loads(pickle.dumps(own))
        print(repr(copy), copy, copy == own, hash(copy) == hash(own), copy.descr, copy.newbyteorder(), copy.alignment)
        print(np.zeros(1, copy).dtype == own, copy.name, own.flags, copy.fields)

wide = dtype([(f"column{number}", "i1") for number in range(3000)])
print(len(repr(wide)), wide.fields["column7"], wide.newbyteorder().fields["column7"])
renamed = dtype("i2,f4")
print(renamed.fields, renamed.newbyteorder().fields)
renamed.names = ["a", "b"]
print(renamed.fields)
