# pandas warns of an assignment to a temporary, and of no other.
import operator
import warnings

import pandas as pd


def fresh():
    return pd.DataFrame({"a": [1.0, None], "b": [3, 4]})


class Holder:
    pass


STATEMENTS = """
X['a'] = 1
X['a'][0] = 1
X['a'][:1] = 1
X['a'][0] += 1
X[X.b > 3]['a'] = 1
X.a[0], _ = 1, 2
X.loc[0, 'a'] = 1
X.loc[0]['a'] = 1
X['a'].loc[0] = 1
X['a'].iloc[0] = 1
X[['a']].at[0, 'a'] = 1
X.iat[0, 0] = 1
X.fillna(0, inplace=True)
X['a'].fillna(0, inplace=True)
X['a'].fillna(0, **{'inplace': True})
X['a'].update(X['b'])
X['a'].__setitem__(0, 1)
operator.setitem(X['a'], 0, 1)
part = X['a']; part[0] = 1
(lambda frame: frame.replace(1, 2, inplace=True))(X[['a']])
""".strip().splitlines()
holder = Holder()
PLACES = {
    "global": "shared = fresh()\nS",
    "global in a function": "shared = fresh()\ndef run():\n    S\nrun()",
    "local": "def run():\n    own = fresh()\n    S\nrun()",
    "closure": "def run():\n    own = fresh()\n    def inner():\n        S\n    inner()\nrun()",
    "attribute": "holder.frame = fresh()\ndef run():\n    S\nrun()",
}

for place, template in PLACES.items():
    name = "own" if "own" in template else "shared" if "shared" in template else "holder.frame"
    marks = ""
    for statement in STATEMENTS:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            exec(template.replace("S", statement.replace("X", name)))
        marks += "w" if any(it.category is pd.errors.ChainedAssignmentError for it in caught) else "-"
    print(marks, place)
