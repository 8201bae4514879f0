# Names are used inside the evaluated strings, and every error is part of the output.
# ruff: noqa: BLE001
def show(*sources):
    for source in sources:
        try:
            result = repr(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(source, "->", result)


show(
    "float(), float(' 1_0.5e1\\n'), float('-iNf'), float(b'2.5'), float(True)",
    "float('1,5')",
    "float('')",
    "float(None)",
    "float(1j)",
    "float(x=1)",
    "float.from_number(3)",
    "float.from_number('3')",
    "1.0 / 0",
    "1.0 // 0.0",
    "1.0 % 0",
    "-1.0 % 3, 1.0 % -3, 0.0 % -3, -0.5 // 1, 1 // 0.1, -1 % float('inf')",
    "0.0 ** -1",
    "10.0 ** 400",
    "1e308 * 10",
    "1.5 + 10**400",
    "pow(1.5, 2, 3)",
    "round(0.5), round(1.5), round(-2.5), round(1e22)",
    "round(2.675, 2), round(0.125, 2), round(-0.001, 2), round(1234.5, -2), round(5e-324, 324), round(25.0, -1)",
    "round(1.7e308, -308)",
    "round(float('nan'))",
    "round(float('inf'), 2)",
    "(0.1).as_integer_ratio(), (-2.0).is_integer(), float('inf').is_integer()",
    "float('nan').as_integer_ratio()",
    "(0.1).hex(), (5e-324).hex(), (-0.0).hex()",
    "float.fromhex(' -0x1.8p1 '), float.fromhex('.8'), float.fromhex('0x1.00000000000008p0'), float.fromhex('1p-1075')",
    "float.fromhex('0x')",
    "float.fromhex('1p1024')",
    "hash(0.5), hash(-1.0), hash(1e300), hash(float('inf')), hash(2.0**70) == hash(2**70)",
    "complex(), complex(1, 2), complex(imag=3), complex(' (1-2j) '), complex('j'), complex(1.5)",
    "complex('1 + 2j')",
    "complex(None)",
    "complex('1', 2)",
    "complex(1, '2')",
    "complex.from_number(2)",
    "(1+2j) * (3-4j), (1+2j) / (3-4j), 2 / (1+1j), 1 - 0j, (1+2j) ** 2, (1+2j) ** -2, 2 ** 1j",
    "1j / 0",
    "0j ** -1",
    "1e200j ** 2.5",
    "pow(1j, 2, 3)",
    "1j < 2j",
    "1j // 1",
    "abs(3+4j), -(1+0j), (1+2j).conjugate(), bool(0j)",
    "abs(complex(1.7e308, 1.7e308))",
    "1+0j == 1, 1j != 1, complex(2**53) == 2**53 + 1, hash(2+0j), hash(1.5+2j)",
    "complex('inf+infj') * 1j, complex('inf+nanj') * (1+1j), 1 / complex('inf+infj')",
)

# A NaN is found in a container only by its identity.
nan, other = float("nan"), float("nan")
print(nan in [nan], nan in [other], [nan] == [nan], [nan] == [nan + 1], len({nan, nan, other}), {nan: 1}.get(other))
