# Names are used inside the evaluated strings, and every error is part of the output.
# ruff: noqa: F401, BLE001
def show(*sources):
    for source in sources:
        try:
            result = repr(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(source, "->", result)


import sys


class Sub(int):
    pass


class Index:
    def __index__(self):
        return 7


show(
    "int()",
    "int(' -1_000 ')",
    "int('١٢')",
    "int('0x_ff', 0)",
    "int('zz', 36)",
    "int('0b1', 16)",
    "int(b'12')",
    "int(bytearray(b'7'), 8)",
    "int('010', 0)",
    "int('00', 0)",
    "int('1__0')",
    "int('')",
    "int('1.5')",
    "int(b'x')",
    "int('1', 1)",
    "int(1, 10)",
    "int(base=2)",
    "int(None)",
    "int([])",
    "int(Index())",
    "int(-2.9)",
    "int(1e30)",
    "int(float('nan'))",
    "int(float('inf'))",
    "int('9' * 4301)",
    "str(10**4300)",
    "len(str(10**4299))",
    "sys.get_int_max_str_digits()",
    "sys.set_int_max_str_digits(5)",
    "type(Sub('5')).__name__, Sub(5) + 1, type(+Sub(5)).__name__, Sub(2**70)",
    "int.__new__(bool, 1)",
    "True & False, True | 2, True ^ True, -True, abs(True), True.real",
    "bool(), bool([0]), bool(0.0), bool(2**80)",
    "1 // 0",
    "2**70 % 0",
    "1 / 0",
    "divmod(1, 0)",
    "0 ** -1",
    "2 ** -2",
    "(-8) ** (1 / 3)",
    "1 << -1",
    "1 << 2**70",
    "0 << 2**70",
    "-5 >> 2**70",
    "10**400 / 1",
    "10**400 / 10**399",
    "1 / 10**323",
    "float(10**400)",
    "10**400 > 1e308, 2**53 + 1 == 2.0**53, 10**400 < float('inf')",
    "(-1) ** (2**70 + 1)",
    "pow(2, 10, -7)",
    "pow(3, -1, 7)",
    "pow(2, -1, 4)",
    "pow(2, 3, 0)",
    "pow(2, 3, 1.5)",
    "pow(2, 3, 'a')",
    "pow(base=2, exp=5, mod=7)",
    "divmod(-7, 2), divmod(7, -2), divmod(7.5, -2)",
    "divmod('a', 1)",
    "abs('a')",
    "abs(-2**62), -(-2**62)",
    "round(25, -1), round(35, -1), round(-25, -1), round(5, 3), round(5, -400)",
    "round('a')",
    "round(1, 1.0)",
    "bin(-5), oct(2**70), hex(-255), hex(Index())",
    "hex(1.0)",
    "hash(-1), hash(2**61), hash(-2**100)",
    "(-255).bit_length(), (-255).bit_count(), (6).as_integer_ratio(), (6).is_integer()",
    "(258).to_bytes(3, 'little'), (-128).to_bytes(signed=True), (0).to_bytes(0)",
    "(256).to_bytes()",
    "(-1).to_bytes(1)",
    "(128).to_bytes(1, signed=True)",
    "(1).to_bytes(-1)",
    "(1).to_bytes(1, 'middle')",
    "int.from_bytes([255, 0], signed=True), int.from_bytes(b'\\x01\\x02', 'little'), bool.from_bytes(b'\\x02')",
    "int.from_bytes(3)",
    "int.from_bytes('a')",
)


class Reflected(int):
    def __radd__(self, other):
        return "reflected"


print(2**70 + Reflected(2**70), 1 + Reflected(1), -(2**127) // -1, (1 << 126) << 1, -(2**100) % 2**64, -(2**100) >> 200)
