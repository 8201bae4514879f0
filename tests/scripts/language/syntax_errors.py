SOURCES = [
    'x = (1,\n2',
    'x = [1)',
    'x = "abc',
    'if x:\npass',
    'x = 1\n  y = 2',
    'if x:\n    a\n  b',
    'if x:\n\ta\n        b',
    'if x\n    pass',
    'if x = 1: pass',
    'print "a"',
    'f(a b)',
    'f(a=1, a=2)',
    'f(a=1, 2)',
    'f() = 1',
    'def f(a, a): pass',
    'def f(a=1, b): pass',
    'return 1',
    'break',
    'def f():\n    await x',
    'def f():\n    x = 1\n    global x',
    'def f():\n    nonlocal x',
    'class C:\n    yield',
    '[i := 0 for i in x]',
    'a, *b, *c = x',
    'match x:\n    case a: pass\n    case 1: pass',
    'try: pass\nexcept: pass\nexcept A: pass',
    'x = 1\nfrom __future__ import annotations',
    'import a from b',
    'f"{}"',
    'x = 012',
    'x = 1abc',
    'x = “a”',
]
for source in SOURCES:
    try:
        compile(source, 'file.py', 'exec')
    except SyntaxError as error:
        print(type(error).__name__, error.msg, error.filename, error.lineno)
