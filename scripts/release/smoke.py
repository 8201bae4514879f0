"""What each published package must run in its sandbox: patched library modules, and the standard set."""

import pickle
import sqlite3

import pandas as pd
import yaml
from matplotlib.figure import Figure

assert bytes(pickle.PickleBuffer(b"patched")) == b"patched"
assert pd.read_sql("select 1 as a", sqlite3.connect(":memory:")).to_dict("list") == yaml.safe_load("a: [1]")
assert Figure().add_subplot().set_title("title").get_window_extent().width > 0
print("passed")
