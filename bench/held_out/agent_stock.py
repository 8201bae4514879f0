"""Replays a warehouse's orders, first in and first out."""

import heapq
import random
import statistics
from collections import defaultdict, deque, namedtuple

Batch = namedtuple("Batch", "count cost")


class OutOfStock(Exception):
    pass


def take(batches, count):
    if sum(batch.count for batch in batches) < count:
        raise OutOfStock(count)
    cost = 0
    while count:
        batch = batches.popleft()
        used = min(count, batch.count)
        cost, count = cost + used * batch.cost, count - used
        if used < batch.count:
            batches.appendleft(batch._replace(count=batch.count - used))
    return cost


chance, stock, deliveries, costs = random.Random(9), defaultdict(deque), [], defaultdict(list)
for hour in range(90_000):
    while deliveries and deliveries[0][0] <= hour:
        _, item, batch = heapq.heappop(deliveries)
        stock[item].append(batch)
    item = f"SKU-{chance.randrange(200)}"
    try:
        costs[item].append(take(stock[item], chance.randint(1, 9)))
    except OutOfStock:
        heapq.heappush(deliveries, (hour + chance.randint(5, 300), item, Batch(40, round(chance.uniform(1, 9), 2))))
print(round(max(statistics.median(values) for values in costs.values()), 2), sum(map(len, costs.values())))
