"""The names and numbers of CPython's instructions, which are not those that the sandbox runs."""

from _opcode_metadata import HAVE_ARGUMENT, opmap

__all__ = ["EXTENDED_ARG", "HAVE_ARGUMENT", "cmp_op", "opmap", "opname"]

EXTENDED_ARG = opmap["EXTENDED_ARG"]
cmp_op = ("<", "<=", "==", "!=", ">", ">=")
_NAMES = {number: name for name, number in opmap.items()}
opname = [_NAMES.get(number, f"<{number}>") for number in range(max(_NAMES) + 1)]
