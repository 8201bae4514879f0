"""A file that is half read."""

with open("/files/lines.txt") as file:
    lines = [pause(line) for line in file]
print(lines)
