"""Interprets a small stack language that counts the steps of Collatz sequences."""

PROGRAM = """load n; push 1; same; if 22; load steps; push 1; add; store steps; load n; push 2; rest; if 15; load n; halve;
goto 20; load n; push 3; times; push 1; add; store n; goto 0; stop"""
OPERATORS = {
    "add": lambda a, b: a + b,
    "times": lambda a, b: a * b,
    "rest": lambda a, b: a % b,
    "same": lambda a, b: a == b,
}
CODE = [(words[0], int(words[1]) if words[-1].isdigit() else words[-1]) for words in map(str.split, PROGRAM.split(";"))]


def run(variables):
    stack, at = [], 0
    while True:
        name, operand = CODE[at]
        at += 1
        if name == "load":
            stack.append(variables[operand])
        elif name == "push":
            stack.append(operand)
        elif name == "store":
            variables[operand] = stack.pop()
        elif name in OPERATORS:
            right = stack.pop()
            stack[-1] = OPERATORS[name](stack[-1], right)
        elif name == "halve":
            stack[-1] //= 2
        elif name == "stop":
            return variables["steps"]
        elif name == "goto" or stack.pop():
            at = operand


print(max(run({"n": n, "steps": 0}) for n in range(1, 3000)))
