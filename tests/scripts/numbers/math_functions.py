# Names are used inside the evaluated strings, and every error is part of the output.
# ruff: noqa: F401, BLE001
import cmath
from decimal import Decimal
from fractions import Fraction
from math import *


def show(*sources):
    for source in sources:
        try:
            result = repr(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(source, "->", result)


show(
    "sqrt(-1)",
    "log(0)",
    "log(-1.5)",
    "log(2, 1)",
    "log(10**400), log2(2**2000), log10(1000), log(8, 2)",
    "log1p(-1)",
    "acos(2)",
    "acosh(0)",
    "atanh(1)",
    "sin(inf)",
    "exp(1000)",
    "exp(-inf), sqrt(nan)",
    "gamma(0)",
    "gamma(-2)",
    "gamma(200)",
    "lgamma(-1)",
    "gamma(5), gamma(0.5), gamma(-1.5), gamma(150.5), lgamma(0.5), lgamma(-2.5), lgamma(100)",
    "sqrt('4')",
    "sqrt(10**400)",
    "sqrt(Decimal(4)), sqrt(Fraction(9, 4))",
    "pow(0, -1)",
    "pow(-1, 0.5)",
    "pow(10, 400)",
    "pow(2, 3)",
    "fmod(-7, 3), remainder(7, 2), fmod(1, inf)",
    "fmod(1, 0)",
    "floor(-1.5), ceil(-1.5), trunc(-1.5), floor(True), floor(Fraction(7, 2)), ceil(Decimal('1.1'))",
    "floor(nan)",
    "trunc('a')",
    "frexp(8), frexp(0), ldexp(1, -1074), modf(-2.0), modf(inf)",
    "ldexp(1, 10**30)",
    "ldexp(1, 1.0)",
    "fma(0.1, 10, -1)",
    "fma(inf, 0, 1)",
    "nextafter(0, -1), nextafter(1, 2, steps=3), ulp(1), ulp(0)",
    "isclose(1, 1 + 1e-10), isclose(0, 1e-10), isclose(inf, inf), isclose(inf, 1, rel_tol=9)",
    "isclose(1, 1, abs_tol=-1)",
    "degrees(pi), radians(90), tau, e",
    "gcd(), gcd(-12, 18), gcd(2**80, 6**40, 4), lcm(), lcm(4, 6, -10), lcm(0, 3)",
    "gcd(1.0, 2)",
    "isqrt(10**41), factorial(25), comb(100, 50), comb(200, 90), comb(3, 5), perm(30, 20), perm(4)",
    "isqrt(-1)",
    "factorial(-1)",
    "factorial(2.0)",
    "factorial(2**70)",
    "comb(-1, 1)",
    "perm(1, -1)",
    "comb(2**70, 2**69)",
    "comb(2**70, 2)",
    "fsum([0.1] * 10), fsum(x for x in [1e100, 1, -1e100]), fsum([1e-16, 1, 1e16]), fsum([]), fsum([-0.0])",
    "fsum([inf, -inf])",
    "fsum([1e308, 1e308])",
    "prod(range(1, 25)), prod([], start=2.5), prod([2, 'a'])",
    "sumprod([1, 2], [3, 4]), sumprod([0.1] * 10, [1] * 10), sumprod([], [])",
    "sumprod([1], [])",
    "hypot(), hypot(3, 4), hypot(1, 2, 2), hypot(inf, nan), hypot(1e308, 1e308), dist((1, 1), [4, 5])",
    "dist([1], [])",
    "cmath.sqrt(-4), cmath.sqrt(complex(-4, -0.0)), cmath.exp(1j * pi), cmath.log(-1), cmath.log(8, 2), cmath.polar(1j), cmath.rect(2, pi)",
    "cmath.log(0)",
    "cmath.exp(1000)",
    "cmath.atanh(1)",
    "cmath.acos(2), cmath.asinh(2j), cmath.tanh(1000+1j), cmath.phase(-1)",
    "cmath.isclose(1j, 1j + 1e-12), cmath.isinf(cmath.infj), cmath.nanj",
)
