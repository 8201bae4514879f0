"""Finds tickets that say nearly the same, and their commonest phrases."""

import math
import random
import re
from collections import Counter

chance = random.Random(4)
WORDS = ["".join(chance.choices("abcdefghijklmnop", k=chance.randint(3, 8))) for _ in range(900)]
tickets = [", ".join(" ".join(chance.choices(WORDS, k=9)).capitalize() for _ in range(4)) + "!" for _ in range(2500)]
tokens = [re.findall(r"[a-z]+", ticket.lower()) for ticket in tickets]
seen_in = Counter(word for words in tokens for word in set(words))
vectors = []
for words in tokens:
    weights = {word: count * math.log(len(tokens) / seen_in[word]) for word, count in Counter(words).items()}
    length = math.sqrt(sum(weight * weight for weight in weights.values()))
    vectors.append({word: weight / length for word, weight in weights.items()})
best = max(
    (round(sum(weight * other.get(word, 0) for word, weight in vector.items()), 6), a, b)
    for a, vector in enumerate(vectors[:40])
    for b, other in enumerate(vectors)
    if a != b
)
print(best, Counter(pair for words in tokens for pair in zip(words, words[1:])).most_common(1))
