"""kiwisolver's constraints, strengths and errors."""

import kiwisolver
from kiwisolver import Solver, Variable

left, middle, right = map(Variable, ["left", "middle", "right"])
solver = Solver()


def show():
    solver.updateVariables()
    print([round(variable.value(), 9) + 0.0 for variable in (left, middle, right)])


wide = (right - left >= 60) | "medium"
for constraint in 2 * middle == left + right, left + 10 <= right, left >= 0, right <= 100, wide, (left == 30) | "weak":
    solver.addConstraint(constraint)
show()
solver.addEditVariable(middle, "strong")
for wanted in 50, 90, 200, -5, 40:
    solver.suggestValue(middle, wanted)
    show()
solver.removeConstraint(wide)
show()
print(-left / 4, 3 * (left - 2), (left + left >= 1) | "strong", kiwisolver.strength.create(1, 2, 3), wide.violated())

for fault in (
    lambda: solver.removeConstraint(wide),
    lambda: solver.addEditVariable(middle, "weak"),
    lambda: solver.addEditVariable(left, "required"),
    lambda: solver.suggestValue(left, 1),
    lambda: left * right,
    lambda: left < right,
    lambda: wide | "firm",
    lambda: solver.addConstraint(left >= 95),
):
    try:
        fault()
    except Exception as error:
        print(type(error).__name__)
