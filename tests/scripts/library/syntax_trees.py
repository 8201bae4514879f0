import ast
import io
import tokenize

SOURCE = '''\
@decorate
async def f[T: int](a, /, b: str = "é", *c, d=1, **e) -> None:
    if a: pass
    elif b < 1 <= c: return f"x{a!r:>{b}}" "y"
    else:
        async with a as (b, *c): del a[1:2], b.c
    match a:
        case [1, *r] | {"k": C(x, y=None), **r} if r: yield {k: -v async for k, v in a if v}
class C(B, k=1):
    x: int = lambda: (y := 2 ** 70) or b"z"
    try: from . import a as b
    except* E as e: raise e from None
'''
tree = ast.parse(SOURCE)
print(ast.dump(tree))
print([(n.lineno, n.col_offset, n.end_lineno, n.end_col_offset) for n in ast.walk(tree) if isinstance(n, ast.stmt)])
print(ast.unparse(tree))
print(ast.literal_eval('{"a": [1, -2.5, (None, True)], 1j: {3}}'), ast.Name('x'))


class Double(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.Constant(node.value * 2)


print(eval(compile(ast.fix_missing_locations(Double().visit(ast.parse('1 + 2', mode='eval'))), 'tree', 'eval')))
for token in tokenize.generate_tokens(io.StringIO('if é:  # why\n    x = """a\nb"""\n').readline):
    print(tokenize.tok_name[token.type], repr(token.string), token.start, token.end)
