# State that decides what happens next: a dict's room, an ordered dict's changes, a doctype, and the chosen zone.
import os
import time
from collections import OrderedDict
from xml.parsers import expat

row = dict.fromkeys("ABC")
keys = iter(row)
row["a"] = row.pop(next(keys))

ordered = OrderedDict.fromkeys("xyz")
stale = iter(ordered)
ordered.move_to_end("x")

parser = expat.ParserCreate()
parser.StartElementHandler = lambda name, attributes: name == "cell" and print(attributes)
parser.Parse('<!DOCTYPE row [<!ATTLIST cell span CDATA "1">]><row>')

os.environ = {"TZ": "Asia/Tokyo"}
time.tzset()

pause()

for key in keys:
    row[key.lower()] = row.pop(key)
print(*row)
try:
    next(stale)
except RuntimeError as error:
    print(error)
parser.Parse("<cell/></row>", True)
print(time.localtime(0).tm_hour)
