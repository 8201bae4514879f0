"""Split bills and sum series exactly with `Fraction`."""

from fractions import Fraction

ROUNDS = 130

total = Fraction(0)
for turn in range(ROUNDS):
    shares = [Fraction(1 + (i + turn) % 7, 3 + i % 11) for i in range(200)]
    whole = sum(shares)
    owed = [share / whole * Fraction("1249.50") for share in shares]
    total += max(owed).limit_denominator(1000) + sum(1 for amount in owed if amount > 5)
print(float(total))
