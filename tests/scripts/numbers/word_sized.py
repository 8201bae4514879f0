"""What takes a shorter path for numbers that fit a machine word agrees with the general one at its edges."""
import math
import operator
from decimal import Decimal
from fractions import Fraction

EDGES = [0, 1, -1, 6, -255, 256, 2**31, 2**62 - 1, -(2**62), 2**62, 2**64]


def outcome(function, *args, **kwargs):
    try:
        return repr(function(*args, **kwargs))
    except (ArithmeticError, ValueError, TypeError) as error:
        return f'{type(error).__name__}: {error}'


class General(Fraction):
    pass


OPERATORS = [operator.add, operator.sub, operator.mul, operator.truediv, operator.mod, operator.lt, operator.ge, operator.eq]
for a in EDGES:
    print(bin(a), oct(a), hex(a), int(f'{a:x}', 16), [math.lcm(a, b) for b in EDGES[:8]], [math.gcd(a, b) for b in EDGES])
    print([pow(a, b, m) for b in (0, 5, 2**62 - 1) for m in (1, 1009, 2**62 - 1)])
    for length in 0, 1, 4, 8:
        print(*(outcome(a.to_bytes, length, 'little', signed=signed) for signed in (False, True)))
    for b in EDGES:
        assert outcome(Fraction, a, b) == outcome(General, a, b).replace('General', 'Fraction')
        for op in OPERATORS:
            assert outcome(op, Fraction(a, 9), Fraction(b, 6)) == outcome(op, General(a, 9), General(b, 6))
            assert outcome(op, a, Fraction(b, 6)) == outcome(op, a, General(b, 6))
            assert outcome(op, Fraction(a, 9), b) == outcome(op, General(a, 9), b)

for text in '12', '-12.50', '3/4', '-0', '3/0', '1.', '.5', '-', '', '1/-2', '1.5/2', '1e3', ' 7 ', '1_0', '9' * 19, '--1':
    print(outcome(Fraction, text), outcome(int, text), outcome(int, text, 16))
print(outcome(Fraction, 1, '2'), outcome(Fraction, '1', 2), Fraction(True), outcome(int, '0b1', 16), outcome(int, '0x1', 16))
for data in b'', b'\x80', b'\x01\x80\xff', b'\xff' * 8, b'\x80' + bytes(8):
    print([int.from_bytes(data, order, signed=signed) for order in ('big', 'little') for signed in (False, True)])
for a in map(Decimal, ['12.50', '-0.007', '1E+5', '0E-3']):
    print(hash(a), hash(a) == hash(Fraction(a)), [divmod(a, Decimal(b)) for b in ('0.3', '-7', '1E+2')])
