"""Normalise, fold, split and count text in several scripts."""

import unicodedata
from collections import Counter

ROUNDS = 45

sentences = ["Čaj a KÁVA stojí 45 Kč.", "Straße für GRÖSSERE Fahrräder", "Ο Οδυσσέας γύρισε σπίτι", "東京 から 大阪 まで"]
corpus = [f"{sentences[i % 4]} №{i} {sentences[i * i % 4]}" for i in range(500)]
total = 0
for turn in range(ROUNDS):
    words = Counter()
    for line in corpus:
        plain = "".join(c for c in unicodedata.normalize("NFKD", line) if not unicodedata.combining(c))
        words.update(word.strip(".,") for word in plain.casefold().split())
        total += len(line.title().encode("utf-16")) + line.find("ά")
    total += len(words) + turn
print(total)
