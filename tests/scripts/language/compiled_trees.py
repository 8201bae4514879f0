import ast
import traceback

tree = ast.parse('''
# A comment, which moves the lines.
factor = 2
@(lambda function: function)
def divide(top, bottom):
    """Two
    lines."""

    scaled = top * factor
    return scaled / bottom
''')
for node in ast.walk(tree):
    if isinstance(node, ast.Name) and node.id in ('scaled', 'factor'):
        node.id = '@' + node.id
exec(compile(tree, 'made.py', 'exec'))
try:
    divide(3, 0)
except ZeroDivisionError as error:
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    print(line, frame.f_code.co_firstlineno, dict(frame.f_locals))
    frame.clear()
    print(dict(frame.f_locals))
