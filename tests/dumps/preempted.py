"""Stopped by its slice of steps."""

total = 0
for number in range(1000):
    total += number
print(total, sum(map(abs, range(-1000, 0))))
