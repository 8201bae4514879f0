"""Breadth-first search with a deque, Dijkstra with a heap, and a topological order."""

import heapq
from collections import defaultdict, deque

NODES = 9000

edges = defaultdict(list)
for i in range(NODES):
    for k in (1, 7, 31, 211):
        edges[f"n{i}"].append((f"n{(i * k + k) % NODES}", 1 + (i + k) % 9))


def hops(start):
    depth, queue = {start: 0}, deque([start])
    while queue:
        node = queue.popleft()
        for other, _ in edges[node]:
            if other not in depth:
                depth[other] = depth[node] + 1
                queue.append(other)
    return max(depth.values())


def distances(start):
    best, heap = {}, [(0, start)]
    while heap:
        cost, node = heapq.heappop(heap)
        if node in best:
            continue
        best[node] = cost
        for other, weight in edges[node]:
            if other not in best:
                heapq.heappush(heap, (cost + weight, other))
    return sum(best.values())


print(sum(hops(f"n{i}") + distances(f"n{i}") for i in range(12)))
