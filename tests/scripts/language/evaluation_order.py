def show(value):
    print(value, end=' ')
    return value


def walrus():
    x = 1
    print(x, (x := 2), x, x + (x := 10) + x)
    x += (x := 100)
    d = {}
    d[(x := 5)] = x
    print(x, d, [x, [(x := i) for i in range(3)], x])
    while (x := x - 1) > 0:
        print(x)


def swaps():
    a, b, c = 1, 2, 3
    a, b, c = c, a, b
    items, i = [0, 1, 2], 0
    i, items[i] = 2, 9
    items[i], i = 7, 0
    pair = (4, 5)
    pair, rest = whole = pair
    (a, b), c = (c, a), b
    first, *middle, last = range(5)
    print(a, b, c, items, pair, rest, whole, first, middle, last)


def target_survives_failure():
    x = 'old'
    for attempt in (lambda: 1 / 0,):
        try:
            x = [show(1), attempt()]
        except ZeroDivisionError:
            print(x)
    x = 0 or x
    x = [x for _ in range(2)]
    x = {**{'a': x}, 'b': x}
    print(x)


walrus()
swaps()
target_survives_failure()
print(show(1) < show(2) < show(0) < show(5))
print(show([]) or show(0) and show(3) or show('z'))
print({show('k'): show('v'), **show({}), show(1): show(2)})
print(dict(*show([[(1, 2)]]), a=show(3), **show({'b': 4}), c=show(5)))
show([0])[show(0)] += show(1)
print(f'{show(1)!r:>{show(4)}}{show("a")=}')
print(7 // -2, -7 % 3, 2**62, 1 << 62, -(-(2**63)), 1 / 3, 1 - 0j, -0.0, 'ab' * 2, not (), (1, 2) + (3,))
print(len(eval('[' + 'len(""), ' * 200 + '*"ab"]')), eval('max(' + 'len("a"), ' * 200 + '2)'))
print(ascii('\ud800\ufffd\\ud800\N{REPLACEMENT CHARACTER}\U0000dfff'), ascii(f'\udc80{1}'))


def rebound_in_a_target():
    items = {}
    items[(key := 0)] = (key := 1)
    items[(key := 2)], other = 3, (key := 4)
    return items, other, (lambda *args, key: args)(key=(items := []), *items)


print(rebound_in_a_target())
