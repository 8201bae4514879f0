"""Build a report piece by piece: tables with `%` and `format`, padding, joins and a `StringIO`."""

import io

ROUNDS = 22

rows = [(f"item-{i}", i * 37 % 1000, i / 7, ["new", "used", "refurbished"][i % 3]) for i in range(2500)]
size = 0
for turn in range(ROUNDS):
    out = io.StringIO()
    widths = [max(len(str(row[column])) for row in rows[:200]) for column in range(4)]
    for name, count, weight, state in rows:
        cells = [name.ljust(widths[0]), "%5d" % (count + turn), "{:8.2f}".format(weight), state.capitalize()]
        out.write("| " + " | ".join(cells) + " |\n")
        if count % 10 == 0:
            print("note:", name, "is", state, file=out)
    text = out.getvalue()
    size += len(text) + text.count("Used") + len(text.replace(" ", "").splitlines())
print(size)
