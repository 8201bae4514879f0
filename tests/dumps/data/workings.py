import kiwisolver
import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

np.random.seed(3)
np._core.multiarray._get_madvise_hugepage()
repr(np.float64(1))
together, converter = np.broadcast([1, 2], [[3], [4]]), np._core._multiarray_umath._array_converter([1, 2])
next(together)
moments = pd.to_datetime(["2020-01-02", None]).astype(object)

picture = Image.new("L", (2, 1))
pixels, pen = picture.load(), ImageDraw.Draw(picture)
solver, width = kiwisolver.Solver(), kiwisolver.Variable("width")
solver.addConstraint(2 * width == 6)


class Asking:
    def __array_ufunc__(self, ufunc, method, *inputs):
        return pause(len(inputs))


class Holder:
    @pd.util.cache_readonly
    def answer(self):
        return np.fromiter((np.arange(2) == Asking() for _ in "a"), int).tolist()


holder = Holder()
with np.errstate(divide="raise"):
    print(holder.answer, holder.answer, np.geterr()["divide"])

pixels[0, 0] = 5
pen.point((1, 0), 6)
solver.updateVariables()
print(np.random.randint(100), [int(item) for item in next(together)], converter[0], picture.tobytes(), width.value())
print(pd.DatetimeIndex(moments).tolist())
