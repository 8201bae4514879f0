"""Assertions that several test modules share."""

from typing import Any


class ExceptionIsLikeMixin:
    def assertExceptionIsLike(self: Any, error: Any, template: Any) -> None:
        self.assertIs(type(error), type(template))
        if isinstance(error, ExceptionGroup):
            self.assertEqual((error.message, len(error.exceptions)), (template.message, len(template.exceptions)))
            for inner, inner_template in zip(error.exceptions, template.exceptions):
                self.assertExceptionIsLike(inner, inner_template)
        elif error is not None:
            self.assertEqual(error.args[0], template.args[0])


class FloatsAreIdenticalMixin:
    def assertFloatsAreIdentical(self: Any, x: float, y: float) -> None:
        """Zeros must have the same sign, and NaNs are all alike."""
        self.assertEqual(repr(float(x)), repr(float(y)))


class ComplexesAreIdenticalMixin(FloatsAreIdenticalMixin):
    def assertComplexesAreIdentical(self, x: complex, y: complex) -> None:
        self.assertFloatsAreIdentical(x.real, y.real)
        self.assertFloatsAreIdentical(x.imag, y.imag)
