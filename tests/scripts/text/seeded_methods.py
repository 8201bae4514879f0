import binascii

ROUNDS = 12
state = 14


def below(n):
    global state
    state = state * 48271 % 2147483647
    return state % n


def pick(items):
    return items[below(len(items))]


def outcome(action, *args, **kwargs):
    try:
        return action(*args, **kwargs)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def report(label, results):
    print(label, binascii.crc32(ascii(results).encode()), ascii(results[0]))


def text(alphabet, most):
    return ''.join([pick(alphabet) for _ in range(below(most + 1))])


def bound():
    return pick([None, below(24) - 12, below(5)])


ARGUMENTS = {
    'find rfind index rindex count startswith endswith': lambda t: (t(2), bound(), bound()),
    'split rsplit': lambda t: (pick([None, t(2)]), below(5) - 1),
    'partition rpartition removeprefix removesuffix __contains__ __add__ __lt__ __eq__': lambda t: (t(2),),
    'strip lstrip rstrip': lambda t: (pick([None, t(3), t(50)]),),
    'replace': lambda t: (t(2), t(3), pick([-1, -1, 2, 17])),
    'center ljust rjust': lambda t: (below(30), t(9)[:1]),
    'zfill expandtabs splitlines __mul__': lambda t: (below(12) - 2,),
    'join': lambda t: ([t(3) for _ in range(below(4))],),
    '__getitem__': lambda t: (pick([below(20) - 10, slice(bound(), bound(), pick([None, -1, 2, -3]))]),),
    'lower upper title capitalize swapcase __repr__': lambda t: (),
    'isalpha isalnum isdigit isspace islower isupper istitle isascii': lambda t: (),
}
ALPHABETS = ['ab', 'aB \t\n\r-1\x1c\x0b\'"', 'aΣßǅİé\u0301٣ \x85\u2028\ud800🚀', 'A1']

for names, arguments in ARGUMENTS.items():
    for name in names.split():
        results = []
        for turn in range(ROUNDS):
            alphabet, kind = ALPHABETS[turn % 4], pick([str, str, bytes, bytearray])

            def sample(most):
                return text(alphabet, most) if kind is str else kind(text(alphabet, most), 'utf-8', 'replace')

            subject, args = sample(pick([3, 12, 12, 70])), arguments(sample)
            results.append((subject, args, outcome(getattr(subject, name), *args)))
        report(name, results)
