import calendar
import numbers
import secrets
import statistics
import uuid
from decimal import Decimal
from fractions import Fraction

print(
    Fraction("3/4") + Fraction(0.5),
    Fraction(Decimal("1.1")),
    Fraction(355, 113).limit_denominator(10),
    f"{Fraction(1, 3):.3f}",
)
print(
    hash(Fraction(1, 2)) == hash(0.5) == hash(Decimal("0.5")),
    Decimal("0.5") == Fraction(1, 2),
    Decimal(1) > Fraction(1, 3),
)
print([isinstance(x, numbers.Real) for x in (1, 1.0, 1j, Decimal(1))], isinstance(Decimal(1), numbers.Number))
data = [2.5, 3.25, 5.5, 11.25, 11.75]
print(statistics.mean(data), statistics.stdev(data), statistics.quantiles(data), statistics.mean(map(Decimal, data)))
print(statistics.NormalDist().inv_cdf(0.975), statistics.correlation(data, range(5)))
print(calendar.monthrange(2024, 2), calendar.day_name[0], calendar.timegm((2024, 2, 29, 0, 0, 0)))
print(calendar.month(2024, 2))
print(
    uuid.uuid5(uuid.NAMESPACE_DNS, "example.org"), uuid.uuid4().version, len(secrets.token_hex(8)), secrets.randbelow(1)
)
