"""Text that compiles as a tree would, and the tree's line for each of its lines."""

import ast
from _ast_unparse import Unparser
from keyword import iskeyword

# Before the hexadecimal UTF-8 of a name that no text could spell. `compile_tree.rs` turns it back.
_ESCAPE = "\u01c2name\u01c2"


def _spelled(name: str) -> str:
    if (
        name.isidentifier()
        and not iskeyword(name)
        and not name.startswith(_ESCAPE)
        or name in ("None", "True", "False")
    ):
        return name
    return _ESCAPE + name.encode().hex()


class _Writer(Unparser):
    """Starts each statement with its line between two NULs, which no literal is written with."""

    line = 1

    def traverse(self, node: ast.AST | list[ast.AST]) -> None:
        if isinstance(node, (ast.stmt, ast.ExceptHandler)):
            first = (getattr(node, "decorator_list", None) or [node])[0]
            self.line = getattr(first, "lineno", None) or self.line
        super().traverse(node)
        # The next thing to be written is the next decorator, or what they decorate.
        if id(node) in self.after_decorator:
            self.line = self.after_decorator.pop(id(node)) or self.line

    def fill(self, text: str = "", **options: bool) -> None:
        super().fill(f"\0{self.line}\0{text}", **options)

    def visit(self, node: ast.AST) -> str:
        self.after_decorator: dict[int, int | None] = {}
        return super().visit(node)

    def _note_decorators(self, node: ast.ClassDef | ast.FunctionDef) -> None:
        for decorator, following in zip(node.decorator_list, [*node.decorator_list[1:], node]):
            self.after_decorator[id(decorator)] = getattr(following, "lineno", None)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._note_decorators(node)
        super().visit_ClassDef(node)

    def _function_helper(self, node: ast.FunctionDef, fill_suffix: str) -> None:
        self._note_decorators(node)
        super()._function_helper(node, fill_suffix)

    def visit_Name(self, node: ast.Name) -> None:
        self.write(_spelled(node.id))

    def visit_alias(self, node: ast.alias) -> None:
        self.write(node.name if node.asname is None else f"{node.name} as {_spelled(node.asname)}")


def checked(tree: object, mode: str) -> ast.AST:
    if not isinstance(tree, ast.AST):
        raise TypeError("compile() arg 1 must be a string, bytes or AST object")
    expected = {"exec": "Module", "eval": "Expression", "single": "Interactive"}[mode]
    if not isinstance(tree, getattr(ast, expected)):
        raise TypeError(f"expected {expected} node, got {type(tree).__name__}")
    return tree


def source(tree: object, mode: str) -> tuple[str, list[int]]:
    root = checked(tree, mode)
    texts, lines, line = [], [], getattr(getattr(root, "body", None), "lineno", 1)
    for marked in _Writer().visit(root).split("\n"):
        parts = marked.split("\0")
        line = int(parts[1]) if len(parts) > 1 else line
        texts.append("".join(parts[::2]))
        lines.append(line)
    return "\n".join(texts), lines
