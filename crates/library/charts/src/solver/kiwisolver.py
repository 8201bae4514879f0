"""Linear expressions and constraints, and a solver for them."""

from typing import Any

from _charts_solver import Tableau

from . import exceptions

__version__ = __kiwi_version__ = "1.5.1"


class Strength:
    __slots__ = ()
    weak, medium, strong, required = 1.0, 1e3, 1e6, 1001001000.0

    def create(self, a: float, b: float, c: float, weight: float = 1.0, /) -> float:
        return sum(
            max(0.0, min(1000.0, _number(part) * weight)) * unit for part, unit in ((a, 1e6), (b, 1e3), (c, 1.0))
        )


strength = Strength()


def _expect(value: Any, kind: Any, name: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"Expected object of type `{name}`. Got object of type `{type(value).__name__}` instead.")
    return value


def _number(value: Any) -> float:
    return float(_expect(value, (float, int), "float, int, or long"))


def _strength(value: Any) -> float:
    if not isinstance(value, str):
        return max(0.0, min(strength.required, _number(value)))
    if value not in ("required", "strong", "medium", "weak"):
        raise ValueError(f"string strength must be 'required', 'strong', 'medium', or 'weak', not '{value}'")
    return getattr(strength, value)


class _Linear:
    """What variables, terms and expressions share. Each can give its terms and its constant, and be scaled."""

    __slots__ = ()

    def __mul__(self, factor: Any) -> Any:
        return self._scaled(float(factor)) if isinstance(factor, (float, int)) else NotImplemented

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Any:
        return self._scaled(1.0 / float(divisor)) if isinstance(divisor, (float, int)) else NotImplemented

    def __neg__(self) -> Any:
        return self._scaled(-1.0)

    def __add__(self, other: Any) -> Any:
        terms, constant = self._parts()
        if isinstance(other, _Linear):
            more, rest = other._parts()
            return Expression(terms + more, constant + rest)
        return Expression(terms, constant + other) if isinstance(other, (float, int)) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self + -other if isinstance(other, (_Linear, float, int)) else NotImplemented

    def __rsub__(self, other: Any) -> Any:
        return (-self).__add__(other)

    def _constrained(self, other: Any, operator: str) -> Any:
        difference = self.__sub__(other)
        return difference if difference is NotImplemented else Constraint(difference, operator)

    def __eq__(self, other: object) -> Any:
        return self._constrained(other, "==")

    def __le__(self, other: Any) -> Any:
        return self._constrained(other, "<=")

    def __ge__(self, other: Any) -> Any:
        return self._constrained(other, ">=")

    def __ne__(self, other: object) -> Any:
        raise TypeError(
            f"unsupported operand type(s) for !=, < or >: '{type(self).__name__}' and '{type(other).__name__}'"
        )

    __lt__ = __gt__ = __ne__


class Variable(_Linear):
    __slots__ = ("_context", "_name", "_value")

    def __init__(self, name: str = "", context: Any = None) -> None:
        self._name, self._context, self._value = _expect(name, str, "str"), context, 0.0

    def __repr__(self) -> str:
        return self._name

    def name(self) -> str:
        return self._name

    def setName(self, name: str, /) -> None:
        self._name = _expect(name, str, "str")

    def context(self) -> Any:
        return self._context

    def setContext(self, context: Any, /) -> None:
        self._context = context

    def value(self) -> float:
        return self._value

    def _scaled(self, factor: float) -> Term:
        return Term(self, factor)

    def _parts(self) -> tuple[tuple, float]:
        return (Term(self),), 0.0


class Term(_Linear):
    __slots__ = ("_coefficient", "_variable")

    def __init__(self, variable: Variable, coefficient: float = 1.0) -> None:
        self._variable, self._coefficient = _expect(variable, Variable, "Variable"), _number(coefficient)

    def __repr__(self) -> str:
        return f"{self._coefficient:g} * {self._variable!r}"

    def variable(self) -> Variable:
        return self._variable

    def coefficient(self) -> float:
        return self._coefficient

    def value(self) -> float:
        return self._coefficient * self._variable._value

    def _scaled(self, factor: float) -> Term:
        return Term(self._variable, self._coefficient * factor)

    def _parts(self) -> tuple[tuple, float]:
        return (self,), 0.0


class Expression(_Linear):
    __slots__ = ("_constant", "_terms")

    def __init__(self, terms: Any, constant: float = 0.0) -> None:
        self._terms, self._constant = tuple([_expect(term, Term, "Term") for term in terms]), _number(constant)

    def __repr__(self) -> str:
        return " + ".join([*map(repr, self._terms), f"{self._constant:g}"])

    def terms(self) -> tuple[Term, ...]:
        return self._terms

    def constant(self) -> float:
        return self._constant

    def value(self) -> float:
        return sum([term.value() for term in self._terms], self._constant)

    def _scaled(self, factor: float) -> Expression:
        return Expression([term._scaled(factor) for term in self._terms], self._constant * factor)

    def _parts(self) -> tuple[tuple, float]:
        return self._terms, self._constant

    def _reduced(self) -> Expression:
        """With one term for each variable."""
        terms: dict[int, Term] = {}
        for term in self._terms:
            known = terms.get(id(term._variable))
            terms[id(term._variable)] = (
                term if known is None else Term(term._variable, known._coefficient + term._coefficient)
            )
        return Expression(terms.values(), self._constant)


class Constraint:
    __slots__ = ("_expression", "_operator", "_strength")

    def __init__(self, expression: Expression, op: str, strength: float | str = "required") -> None:
        if _expect(op, str, "str") not in ("==", "<=", ">="):
            raise ValueError(f"relational operator must be '==', '<=', or '>=', not '{op}'")
        self._expression = _expect(expression, Expression, "Expression")._reduced()
        self._operator, self._strength = op, _strength(strength)

    def __repr__(self) -> str:
        return (
            f"{self._expression!r} {self._operator} 0 | strength = {self._strength:g}" + " (VIOLATED)" * self.violated()
        )

    def __or__(self, strength: float | str) -> Constraint:
        return Constraint(self._expression, self._operator, strength)

    __ror__ = __or__

    def expression(self) -> Expression:
        return self._expression

    def op(self) -> str:
        return self._operator

    def strength(self) -> float:
        return self._strength

    def violated(self) -> bool:
        value = self._expression.value()
        return {"==": abs(value) >= 1e-8, "<=": value > 0, ">=": value < 0}[self._operator]


class Solver:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._tableau = Tableau()
        self._constraints: dict[Constraint, int] = {}
        # Variables have no hash, so these go by their identity.
        self._variables: dict[int, tuple[Variable, int]] = {}
        self._edits: dict[int, tuple[Constraint, float]] = {}

    def _number_of(self, variable: Variable) -> int:
        if id(variable) not in self._variables:
            self._variables[id(variable)] = variable, self._tableau.variable()
        return self._variables[id(variable)][1]

    def hasConstraint(self, constraint: Constraint, /) -> bool:
        return _expect(constraint, Constraint, "Constraint") in self._constraints

    def addConstraint(self, constraint: Constraint, /) -> None:
        if self.hasConstraint(constraint):
            raise exceptions.DuplicateConstraint(constraint)
        terms, constant = constraint._expression._parts()
        pairs = [(self._number_of(term._variable), term._coefficient) for term in terms]
        number = self._tableau.add(pairs, constant, constraint._operator, constraint._strength)
        if number is None:
            raise exceptions.UnsatisfiableConstraint(constraint)
        self._constraints[constraint] = number

    def removeConstraint(self, constraint: Constraint, /) -> None:
        if not self.hasConstraint(constraint):
            raise exceptions.UnknownConstraint(constraint)
        self._tableau.remove(self._constraints.pop(constraint))

    def hasEditVariable(self, variable: Variable, /) -> bool:
        return id(_expect(variable, Variable, "Variable")) in self._edits

    def addEditVariable(self, variable: Variable, strength: float | str, /) -> None:
        if self.hasEditVariable(variable):
            raise exceptions.DuplicateEditVariable(variable)
        constraint = Constraint(Expression([Term(variable)]), "==", strength)
        if constraint._strength == Strength.required:
            raise exceptions.BadRequiredStrength("A required strength cannot be used in this context.")
        self.addConstraint(constraint)
        self._edits[id(variable)] = constraint, 0.0

    def removeEditVariable(self, variable: Variable, /) -> None:
        if not self.hasEditVariable(variable):
            raise exceptions.UnknownEditVariable(variable)
        self.removeConstraint(self._edits.pop(id(variable))[0])

    def suggestValue(self, variable: Variable, value: float, /) -> None:
        if not self.hasEditVariable(variable):
            raise exceptions.UnknownEditVariable(variable)
        constraint, last = self._edits[id(variable)]
        self._edits[id(variable)] = constraint, _number(value)
        self._tableau.shift(self._constraints[constraint], float(value) - last)

    def updateVariables(self) -> None:
        for variable, number in self._variables.values():
            variable._value = self._tableau.value(number)

    def dumps(self) -> str:
        return "".join(f"{constraint!r}\n" for constraint in self._constraints)

    def dump(self) -> None:
        print(self.dumps(), end="")
