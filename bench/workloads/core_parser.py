"""A tokenizer, a recursive-descent parser and a tree-walking evaluator."""

ROUNDS = 330


class Parser:
    def __init__(self, text):
        self.tokens = list(self.tokenize(text))
        self.at = 0

    @staticmethod
    def tokenize(text):
        i = 0
        while i < len(text):
            c = text[i]
            if c.isdigit():
                start = i
                while i < len(text) and text[i].isdigit():
                    i += 1
                yield "number", int(text[start:i])
                continue
            if c != " ":
                yield c, None
            i += 1
        yield "end", None

    def accept(self, *kinds):
        token = self.tokens[self.at]
        if token[0] in kinds:
            self.at += 1
            return token
        return None

    def atom(self):
        if token := self.accept("number"):
            return token[1]
        self.accept("(")
        inner = self.sum()
        self.accept(")")
        return inner

    def product(self):
        left = self.atom()
        while token := self.accept("*", "%"):
            left = (token[0], left, self.atom())
        return left

    def sum(self):
        left = self.product()
        while token := self.accept("+", "-"):
            left = (token[0], left, self.product())
        return left


OPERATORS = {"+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b, "%": lambda a, b: a % b}


def evaluate(node):
    if isinstance(node, int):
        return node
    operator, left, right = node
    return OPERATORS[operator](evaluate(left), evaluate(right))


source = " + ".join(f"({i} * (17 - {i % 9}) + {i * 31}) % {i + 2}" for i in range(80))
print(sum(evaluate(Parser(f"{turn} + {source}").sum()) for turn in range(ROUNDS)))
