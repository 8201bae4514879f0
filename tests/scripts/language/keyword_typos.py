# A traceback names the keyword that a typo was meant to be. The exception itself does not.
import traceback

SOURCES = [
    "whlie ready:\n    pass",
    "imprt os",
    "form os import path",
    "def area(r):\n    retrun r * r",
    "fro row in rows:\n    pass",
    "for row im rows:\n    pass",
    "if a:\n    pass\nelseif b:\n    pass",
    "if a:\n    pass\nesle:\n    pass",
    "tyr:\n    pass\nexcept OSError:\n    pass",
    "clas Point:\n    pass",
    "double = lamda x: 2 * x",
    "[n fro n in range(3)]",
    "if a adn b:\n    pass",
    "zzz qqq",
    "x = = 1",
]
for source in SOURCES:
    try:
        compile(source, "<cell>", "exec")
    except SyntaxError as error:
        lines = traceback.format_exception_only(error)
        same = lines == list(traceback.TracebackException.from_exception(error).format_exception_only())
        print(
            lines[-2] if "mean" in lines[-1] else "", lines[-1], error.msg, error.print_file_and_line, vars(error), same
        )
