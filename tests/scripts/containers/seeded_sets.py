"""Sets of numbers keep CPython's order through every operation."""

state = 1


def below(limit):
    global state
    state = (state * 1103515245 + 12345) % 2147483648
    return (state >> 8) % limit


def digest(total, text):
    return (total * 1000003 + int.from_bytes(text.encode())) % (2**61 - 1)


def numbers():
    spread = [10, 100, 5000][below(3)]
    return [below(spread) - 3 for _ in range([3, 12, 60][below(3)])]


def operand():
    return [set, frozenset, list, dict.fromkeys][below(4)](numbers())


METHODS = "union intersection difference symmetric_difference".split()
UPDATES = "update intersection_update difference_update symmetric_difference_update".split()
for batch in range(6):
    total, current = 0, set(numbers())
    for _ in range(25):
        other = operand()
        view = dict.fromkeys(numbers()).keys()
        seen = [getattr(current, METHODS[below(4)])(other), current.copy(), view & current, view - current, view ^ current]
        seen += [current.issubset(other), current.issuperset(other), current.isdisjoint(other), hash(frozenset(current))]
        getattr(current, UPDATES[below(4)])(other)
        for number in numbers()[:6]:
            current.discard(number) if below(2) else current.add(number)
        seen.append(current and current.pop())
        total = digest(total, repr([seen, current]))
    print(batch, total)

print({3, 1, 2, 100, 64, -1}, {(1, 2), (0, 5), (9, 9)}, {0.5, 1.5, 2**70}, set(range(20, 0, -3)))
