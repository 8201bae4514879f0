x = 'global'
print([x for x in 'ab'], x, [f() for f in [lambda: i for i in range(2)]])


def counter():
    n = 0

    def step():
        nonlocal n
        n += 1
        return n

    return step


step = counter()
print(step(), step(), step.__qualname__, step.__code__.co_freevars)


def outer():
    x = 'function'

    class Inner:
        seen = x
        y = 'class'
        listed = [(x, c) for c in y[:1]]
        __hidden = 1

        def method(self, __arg=2):
            """First.

            Indented with the rest.
            """
            self.b = self.a = __arg
            return x, __class__.__qualname__, self.__hidden, sorted(locals())

    return Inner


Inner = outer()
print(Inner.seen, Inner.listed, Inner().method(), Inner.__static_attributes__, Inner.__firstlineno__)
print(repr(Inner.method.__doc__))
names = {}
exec('a = 1\nb = [a + i for i in range(2)]\ndef f(): return x', {'x': 5}, names)
print(names['b'], names['f'](), sorted(names))
print(eval('  x + y', {'x': 1}, {'y': 2}), eval(compile('x', 'name', 'eval')))
exec(compile('1 + 1; None; "a"', 'name', 'single'))
