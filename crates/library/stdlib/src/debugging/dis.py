"""For packages that import the disassembler. It has nothing to show: the sandbox gives no access to bytecode."""

import inspect
from opcode import EXTENDED_ARG, HAVE_ARGUMENT, cmp_op, opmap, opname  # noqa: F401

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

__all__ = [
    "Bytecode",
    "Instruction",
    "code_info",
    "dis",
    "disassemble",
    "findlinestarts",
    "get_instructions",
    "opmap",
    "opname",
]

COMPILER_FLAG_NAMES = {flag: name[3:] for name, flag in vars(inspect).items() if name.startswith("CO_")}
Positions = inspect.Positions


def dis(*args: object, **kwargs: object) -> NoReturn:
    raise NotImplementedError("bytecode is not available in this sandbox")


code_info = disassemble = disco = distb = findlabels = get_instructions = show_code = stack_effect = dis


class Bytecode:
    __init__ = dis


class Instruction:
    __init__ = dis


def findlinestarts(code: object) -> object:
    """The offset at which each line starts, and the line."""
    return ((start, line) for start, _, line in code.co_lines())  # type: ignore[attr-defined]
