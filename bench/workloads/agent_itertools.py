"""Group, chunk, pair and combine records with `itertools`, `bisect` and `OrderedDict`."""

import bisect
import itertools
from collections import OrderedDict

ROUNDS = 26

events = [(f"user{i * i % 97}", i * 37 % 1000) for i in range(6000)]
total = 0
for turn in range(ROUNDS):
    for _, group in itertools.groupby(sorted(events), key=lambda event: event[0]):
        amounts = [amount for _, amount in group]
        total += sum(b - a for a, b in itertools.pairwise(amounts)) + bisect.bisect_left(amounts, 500 + turn)
    total += max(itertools.accumulate(amount - 500 for _, amount in events))
    total += sum(len(batch) for batch in itertools.batched(itertools.chain(events, events), 64))
    total += sum(1 for a, b, c in itertools.combinations(range(28), 3) if (a + b + c) % 5 == 0)
    recent = OrderedDict()
    for user, amount in events:
        recent[user] = amount
        recent.move_to_end(user)
        if len(recent) > 20:
            recent.popitem(last=False)
    total += sum(recent.values())
print(total)
