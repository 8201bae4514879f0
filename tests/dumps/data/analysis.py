import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from PIL import Image, ImageFont

grid = np.arange(6).reshape(2, 3)
column, flat, rows, flags, walk = grid[:, 1], grid.flat, iter(grid), grid.flags, np.nditer(grid.T)
kinds = [np.array(["a", None], object), np.array(["é"], "T"), np.array([1], "M8[s]"), np.ones(1, ">i2,(2,)O")]
scalars = [np.float32(1.5), np.int8(3), np.timedelta64(2, "D"), kinds[3][0], np.broadcast(grid, 1).shape]
generators = [np.random.Generator(kind(1)) for kind in (np.random.PCG64, np.random.Philox, np.random.SFC64)]
generators.append(np.random.RandomState(1))
calendar = np.busdaycalendar(holidays=["2020-01-01"])

days = pd.date_range("2020-03-28", periods=4, tz="Europe/Paris")
table = pd.DataFrame({"key": pd.Categorical(list("abab")), "n": pd.array([1, None, 3, 4])}, days)
table.loc[days[1]]
groups, nested = table.groupby("key"), table.set_index("key", append=True).sort_index()
others = [days[0], pd.NaT, pd.Timedelta("1h"), pd.Period("2020Q1"), pd.offsets.BDay(2), pd.interval_range(0, 2)]
others.append(pd.arrays.SparseArray([0, 1]).sum())
chunks = pd.read_csv(io.StringIO("a\n1\n2\n3"), chunksize=2)
next(chunks)

figure, axes = plt.subplots(figsize=(2, 1), dpi=50, layout="constrained")
axes.plot([1, 2])
figure.canvas.draw()
picture, font = Image.new("RGB", (2, 1), "red"), ImageFont.load_default()

doubled = pd.Series([1, 2]).map(lambda n: np.vectorize(lambda n: pause(int(n)), otypes=[int])([n])[0])

column[0] = 9
print(doubled.tolist(), grid, next(flat), next(rows), flags.c_contiguous, next(walk), kinds, scalars)
print([each.random() for each in generators], np.is_busday("2020-01-01", busdaycal=calendar))
print(groups.n.sum().to_dict(), nested.loc[days[2]].n.tolist(), others, next(chunks).a.tolist())
figure.savefig(file := io.BytesIO())
print(Image.open(file).size, picture.getpixel((1, 0)), font.getlength("a") > 0)
