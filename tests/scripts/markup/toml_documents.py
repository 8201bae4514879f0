"""A parser of the library that rests on regular expressions."""

import tomllib

print(
    tomllib.loads(
        'title = "x"\n[owner]\nborn = 1979-05-27T07:32:00Z\nports = [0x10, 1_000, 1.5]\n[[a.b]]\nc = {d = true}'
    )
)
