"""The exceptional conditions of decimal arithmetic."""

__name__ = "decimal"


class DecimalException(ArithmeticError):
    """The base of all the signals."""


class InvalidOperation(DecimalException):
    """An operation has no meaningful result."""


class ConversionSyntax(InvalidOperation):
    """A string does not spell a number."""


class DivisionImpossible(InvalidOperation):
    """An integer quotient has more digits than the precision."""


class DivisionUndefined(InvalidOperation, ZeroDivisionError):
    """Zero was divided by zero."""


class InvalidContext(InvalidOperation):
    """A context is not valid."""


class DivisionByZero(DecimalException, ZeroDivisionError):
    """A finite number other than zero was divided by zero."""


class FloatOperation(DecimalException, TypeError):
    """A float was mixed with decimals."""


class Clamped(DecimalException):
    """An exponent was changed to fit the context."""


class Inexact(DecimalException):
    """Rounding dropped digits that were not all zero."""


class Rounded(DecimalException):
    """Rounding dropped digits."""


class Subnormal(DecimalException):
    """A result is closer to zero than Emin allows at full precision."""


class Overflow(Inexact, Rounded):
    """A result is too large."""


class Underflow(Inexact, Rounded, Subnormal):
    """A subnormal result is inexact."""
