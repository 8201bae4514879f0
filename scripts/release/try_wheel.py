"""Checks an installed wheel: that it runs a program, and carries its licences."""

from importlib.metadata import files

import montane

with montane.Monty() as pool, pool.checkout(type_check=True, type_check_stubs="def half() -> int: ...") as session:
    assert session.feed_run("import json\njson.dumps(2 * half())", external_lookup={"half": lambda: 21}) == "42"

assert {"LICENSE", "THIRD-PARTY-NOTICES.txt"} <= {file.name for file in files("montane") or ()}
