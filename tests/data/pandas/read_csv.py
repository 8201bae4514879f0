"""The C engine of read_csv: dialects, types, headers and errors, and pausing in what it calls."""

import io
import random

import pandas as pd
import warnings


def show(source):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = describe(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}".splitlines()[0]
    print(source, "->", result, *[f"{it.category.__name__}: {it.message}" for it in caught])


def describe(frame):
    return frame.to_dict("split"), list(map(str, frame.dtypes))


def read(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


for source in r"""
read('\ufeffa,b\r\n 1 , 2.5 \r\n\r\n+3,1e2\r\n')
read('a,b\n"x"y"z","p,""q""\nr"\n  \n,')
read("a b\n 1  2 \n \n3 4 # end", sep=r"\s+", comment="#")
read("a;b~1.000,5;x\\;y", sep=";", thousands=".", decimal=",", lineterminator="~", escapechar="\\")
read("a,b,c,d\nTrue,tRUE,inf,NAN\nNA,false,-Infinity,1")
read("a,b,c,d\n18446744073709551615,18446744073709551615,18446744073709551616,1.5\n1,-1,NA,18446744073709551616")
read("a,b\n-999.00,?\n1,2", na_values={"a": [-999], "b": ["?"]})
read("a,b,c,d\nNA,x,True,1.5\n1,NA,NA,NA", dtype_backend="numpy_nullable")
read("a,b,c,d,e\n1.0,10,007,1,NA\n2,2,x,0,5", dtype={"a": "i4", "b": "category", "c": str, "d": bool, "e": "Int8"})
read("a\n1\nNA", dtype=int)
read("a\n1.5", dtype=int)
read("a\nx", dtype=float)
read("a,a,a.1,,\n1,2,3,4,5")
read(",a,a\n,x,y\nkey,,\nk,1,2", header=[0, 1], index_col=0)
read("a,b\n1,2,3\n4,5")
read("a,a\nx,y\n1,?", header=[0, 1], na_values={("a", "y"): "?"})
read("1,2,3\n4,5,6", names=["x", "z"], usecols=[0, 2])
read("a,b\n1,2", usecols=[0, 3])
read('"x\ny"\nskip\na\n1\n2\n3', skiprows=[0, 1, 4])
read("a,b\n1,2\n1,2,3\n4,5", on_bad_lines="warn")
read("a,b\n1,2\n1,2,3")
read('a\n1\n"x')
read("a\n1", header=5)
read("")
read("a,b,c\n2020-01-01,2020-01-01,1/2/2020\n,2020-01-01 10:00,3/4/2020", parse_dates=["a", "b", "c"])
""".strip().splitlines():
    show(source)


def noisy(value):
    print("called with", repr(value))
    return value


print(describe(read("a,b\n1,x\n2,y\n3,z", converters={"b": noisy}, skiprows=lambda line: noisy(line) == 2)))
for chunk in read("a,b\n1,x\n2.5,y\n3,z", chunksize=2):
    print(describe(chunk))


class Trickle(io.StringIO):
    """Lines end at every possible place in what has been read."""

    def read(self, size=-1):
        return super().read(3)


generator = random.Random(3)
for _ in range(60):
    text = "".join(generator.choices(["a", "1", "2.5", ",", ",", '"', "\n", "\r\n", " ", "#"], k=25))
    options = {"names": range(12), "dtype": object, "comment": generator.choice([None, "#"])}
    try:
        whole = read(text, **options)
        print(
            repr(text),
            [row.dropna().tolist() for _, row in whole.iterrows()],
            " " in text or whole.equals(pd.read_csv(Trickle(text), **options)),
        )
    except ValueError as error:
        print(repr(text), error)
