"""Arrays from text, and from and to files."""

import io
import os
import tempfile

import numpy as np

table = 'id,name,score # header\r\n1,"Smith, J",2.5\r\n\r\n2,"say ""hi""\nagain",-1e3 # note\r\n3,é,nan\r\n'
options = {"delimiter": ",", "quotechar": '"', "skiprows": 1}
print(repr(np.loadtxt(io.StringIO(table), "u1,U20,f4", **options)))
print(repr(np.loadtxt(io.StringIO(table), usecols=(-1, 0), **options)))
print(repr(np.loadtxt(io.StringIO(table), str, max_rows=2, **options)))
print(repr(np.loadtxt(io.StringIO(table), converters={1: len}, unpack=True, **options)))
print(repr(np.loadtxt(["1+2j (3)", " -4j\t5+-6j "], complex)), repr(np.loadtxt([b"2024-02-29 7"], "M8[D],>i2")))
lines = iter(f"{n} {n * n}" for n in range(10000))
print(np.loadtxt(lines, int, max_rows=9000).sum(0), next(lines))

for lines, dtype in [(["1 2", "3"], float), (["1", "x"], float), (["300"], "i1"), (["1 2 3"], "i,i"), (["1\n2"], int)]:
    try:
        np.loadtxt(lines, dtype)
    except ValueError as error:
        print(error)

print(np.fromstring("1, 2.5 ,inf,", sep=","), np.fromstring(b"4 5\n6", int, 2, sep=" "))
with tempfile.TemporaryDirectory() as folder:
    path, values = os.path.join(folder, "values"), np.arange(12, dtype=">i2").reshape(3, 4).T
    values.tofile(path)
    print(np.fromfile(path, ">i2", 5, offset=4), np.fromfile(path, "(5,)>i2").shape)
    with open(path, "w") as file:
        file.write("head\n")
        values.tofile(file, ";", "%02d")
    with open(path) as file:
        print(file.readline().strip(), np.fromfile(file, int, 3, ";"), file.read())
    np.save(path, values)
    np.savetxt(path, values / 4, header="quarters")
    print(np.load(path + ".npy")[1], np.loadtxt(path)[1])
