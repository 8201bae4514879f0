"""Time a table of a million rows as it crosses the boundary, and the dump of a session that has pandas.

It needs montane with the standard set, and pandas on the host. Each time is the best of five.
"""

import timeit
from collections.abc import Callable
from functools import partial

import montane
import numpy as np
import pandas as pd

ROWS = 1_000_000


def best(action: Callable[[], object]) -> str:
    return f"{1e3 * min(timeit.repeat(action, number=1, repeat=5)):.0f} ms"


def load(pool: montane.Monty, dump: bytes) -> None:
    with pool.checkout() as session:
        session.load_session(dump)


def main() -> None:
    counts = np.arange(ROWS)
    four = {"price": counts / 7, "count": counts, "on": counts.astype("M8[s]"), "is_paid": counts % 2 == 0}
    fifths = {"numbers": counts / 3, "text": [f"city {n % 1000}" for n in range(ROWS)]}
    with montane.Monty() as pool:
        for name, fifth in fifths.items():
            with pool.checkout() as session:
                inwards = best(partial(session.feed_run, "None", inputs={"df": pd.DataFrame({**four, name: fifth})}))
                print(f"fifth column of {name}: in {inwards}, out {best(partial(session.feed_run, 'df'))}")
        with pool.checkout() as session:
            session.feed_run("import pandas as pd\ndf = pd.DataFrame({'a': [1, 2], 'b': ['x', 'y']})")
            dump = session.dump()
        print(f"dump of {len(dump) / 1e6:.2f} MB: load and release {best(partial(load, pool, dump))}")


if __name__ == "__main__":
    main()
