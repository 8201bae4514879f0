# Which keys a loop meets, and how it ends, when it removes and adds keys. That depends on the container's history.
import copy
import json
import random
import zlib
from collections import Counter, OrderedDict, defaultdict

rng = random.Random(16)
serial = 0


def fresh(text):
    global serial
    serial += 1
    return f"k{serial}" if text else serial


def display(keys):
    return eval("{" + ", ".join(f"{key!r}: 0" for key in keys) + "}")


def instance(keys):
    class Row:
        pass

    row = Row()
    for key in keys[:8]:
        setattr(row, str(key), 0)
    return vars(row)


MAKERS = {
    "display": display,
    "comprehension": lambda keys: {key: 0 for key in keys},
    "pairs": lambda keys: dict(zip(keys, keys)),
    "fromkeys": lambda keys: dict.fromkeys(dict.fromkeys(keys)),
    "of a set": lambda keys: dict.fromkeys(set(range(-len(keys), 0))),
    "keywords": lambda keys: (lambda **given: given)(**{str(key): 0 for key in keys}),
    "json": lambda keys: json.loads(json.dumps(dict.fromkeys(keys))),
    "defaultdict": lambda keys: defaultdict(int, display(keys)),
    "Counter": Counter,
    "OrderedDict": OrderedDict.fromkeys,
}
COPIES = [dict, copy.copy, copy.deepcopy, lambda d: d.copy(), lambda d: {**d}, lambda d: d | {}, lambda d: {} | d]


def age(d, text):
    for _ in range(rng.randrange(5)):
        action, count = rng.randrange(6), rng.randrange(7)
        if action == 0:
            for key in rng.sample(list(d), min(count, len(d))):
                del d[key]
        elif action == 1:
            for _ in range(min(count, len(d))):
                d.popitem()
        elif action == 2:
            for _ in range(count):
                d[fresh(text)] = 0
        elif action == 3:
            d.update({fresh(text != (count == 5)): 0 for _ in range(count * 2)})
        elif action == 4 and type(d) is dict:
            d = rng.choice(COPIES)(d)
        elif count == 0:
            d.clear()
    return d


def walk(items, change):
    seen = []
    try:
        for key in items:
            seen.append(key)
            if len(seen) > 100:
                break
            change(key)
    except RuntimeError as error:
        seen.append(str(error))
    return seen


def rekey(d, text):
    share, style = rng.choice([0.2, 1, 1]), rng.randrange(4)

    def change(key):
        if rng.random() >= share:
            return
        if style == 0:
            d[key] = d.pop(key)
        elif style == 1:
            d[fresh(text)] = d.pop(key)
        elif style == 2:
            d[fresh(text)] = 0
            del d[key]
        else:
            d[fresh(text)] = d.pop(rng.choice(list(d)))

    return walk(d if rng.random() < 0.8 else reversed(d), change), list(d)


def report(name, outcomes):
    print(name, zlib.crc32(repr(outcomes).encode()), sum("during" in repr(outcome) for outcome in outcomes))


def trial(make):
    text = rng.random() < 0.6
    keys = [fresh(text != (rng.random() < 0.03)) for _ in range(rng.choice([rng.randrange(12), rng.randrange(45)]))]
    return rekey(age(make(keys), text), text)


def set_trial():
    items = set(rng.sample(range(100), rng.randrange(20)))
    return walk(items, lambda key: (items.remove(key), items.add(key + 100))), list(items)


ROUNDS = 25
for name, make in MAKERS.items():
    report(name, [trial(make) for _ in range(ROUNDS)])
report("instance", [rekey(instance([fresh(True) for _ in range(rng.randrange(9))]), True) for _ in range(ROUNDS)])
report("set", [set_trial() for _ in range(ROUNDS)])

for size in range(1, 13):
    row = {chr(65 + index): index for index in range(size)}
    print(*walk(row, lambda key: row.__setitem__(key.lower(), row.pop(key))), "->", *row)

# Gaps at the end are passed at once, from either side.
stack = dict.fromkeys(range(300))
while len(stack) > 2:
    del stack[next(reversed(stack))]
print(stack, list(reversed(stack)), stack.popitem(), stack)
