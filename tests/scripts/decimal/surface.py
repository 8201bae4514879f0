# Names are used inside the evaluated strings, and every error is part of the output.
# ruff: noqa: F401, BLE001
import copy
import pickle
from decimal import *

D = Decimal


def show(*sources):
    for source in sources:
        try:
            result = repr(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(source, "->", result)


show(
    "D(), D(' 1_000.50\\n'), D('-iNf'), D('sNaN012'), D('١٢'), D(0.1), D(-2**70), D((1, (1, 2), -3)), D([0, [], 'F']), D('1e-7'), D('0E+3')",
    "D('1,5')",
    "D('1e9999999999999999999')",
    "D(None)",
    "D((2, (1,), 0))",
    "D((0, (10,), 0))",
    "D.from_float('1')",
    "D.from_number(0.5)",
    "D('1.10') + 2, 1 - D('0.10'), D('1.5') * D('2.0'), D(1) / 3, D(100) / 8, D('2.40') / 2, -7 // D(2), -7 % D(2), divmod(D('7.5'), 2)",
    "D(1) + 1.5",
    "D(1) / 0",
    "D(0) / 0",
    "D('1e30') // 1",
    "D('9e999999') * 10",
    "D('inf') - D('inf')",
    "D('1.05') ** 30, 2 ** D('0.5'), D(4) ** D('0.5'), D(2) ** -2, pow(D(3), 100, 7), pow(3, 2, D(5))",
    "D(2).sqrt(), D('0.25').sqrt(), D(1).exp(), D(10).ln(), D(2).log10(), D(1000).log10()",
    "D('2.675').quantize(D('0.01')), D('2.665').quantize(D('0.01'), ROUND_HALF_UP), D(5).quantize(exp=D('1.00'), rounding=ROUND_DOWN)",
    "D('1e30').quantize(D('0.01'))",
    "D(1).quantize(0.01)",
    "D(1).quantize(1, 'up')",
    "D(1).sqrt(context=1)",
    "round(D('2.5')), round(D('2.675'), 2), round(D(1250), -2), int(D('-1.9')), float(D('0.1')), complex(D(1))",
    "int(D('nan'))",
    "D('1200.00').normalize(), D('1.5').to_integral(ROUND_FLOOR), D('-1.50').as_tuple(), D('nan').as_tuple(), D('0.75').as_integer_ratio(), D('123e4').to_eng_string(), D('0.01').adjusted()",
    "D('0.5') == 0.5, D('0.1') == 0.1, D(1) < 1.5, D(1) == 1 + 0j, D(1) == '1', D('nan') != D('nan'), hash(D('2.50')) == hash(2.5), hash(D('1e100')) == hash(10**100)",
    "D('nan') < 1",
    "D(1) < '1'",
    "hash(D('snan'))",
    "pickle.loads(pickle.dumps(D('1.0'))), copy.deepcopy(D(1))",
    "[format(D('-1234567.8951'), spec) for spec in ('', ',.2f', '015,.1f', '.3e', '.3', 'G', '*^+16.0f', '.1%', '_f', '#.0f', 'n')]",
    "[format(D(x), spec) for x in ('0', '-0.001', '1e3', 'NaN', '-inf') for spec in ('z.2f', '.2e', '08', 'f', '%')]",
    "format(D(1), 'd')",
    "Context(prec=3, rounding=ROUND_UP, traps=[Inexact, Clamped], flags=[Rounded])",
    "BasicContext, ExtendedContext, IEEEContext(64)",
    "Context(prec=0)",
    "Context(traps=[int])",
    "Context(prec=3).create_decimal('1.2345'), Context(prec=3).create_decimal_from_float(0.1), Context(prec=3).divide(2, 3), Context(capitals=0).to_sci_string(D('1e9'))",
    "Context().create_decimal(' 1')",
    "Context(traps=[Inexact, Rounded]).divide(1, 3)",
    "ExtendedContext.divide(-1, 0), ExtendedContext.flags",
    "pickle.loads(pickle.dumps(BasicContext))",
    "Overflow.__mro__",
)
with localcontext(prec=4) as context:
    context.clear_flags()
    print(D(2) / 3, getcontext() is context, [signal.__name__ for signal, on in context.flags.items() if on])
    context.traps[FloatOperation] = True
    show("D(0.5)", "D(1) < 0.5", "D(1) == 0.5")
print(getcontext().prec, getcontext().traps[FloatOperation])

for spec in ["<010", "x<010", "0=+0,.2e", "x<10", "010", "#N", "0=12,", "._n", ",n"]:
    try:
        print(format(Decimal("-12.5"), spec))
    except ValueError as error:
        print(spec, error)
