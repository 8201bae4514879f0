"""Expands, differentiates, integrates and solves."""

import sympy as sp

x, y, z = sp.symbols("x y z")
print(len(sp.expand((x + y + z + 1) ** 9).args), sp.factor(sp.expand((x**2 - y) ** 3 * (x + 2 * y + 1) ** 2)))
print(sp.count_ops(sp.diff(sp.exp(sp.sin(x)) / (1 + x**2), x, 4)), sp.series(sp.tan(x) / sp.cos(x), x, 0, 8))
print(sp.integrate(x**2 * sp.exp(x) * sp.sin(x), x), sp.solve([x + y - 3, x * y - 2], [x, y]))
print(sp.simplify(sp.Matrix(3, 3, lambda i, j: x**i + y * j + i * j).det()))
