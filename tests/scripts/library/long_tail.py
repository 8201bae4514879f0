import calendar
import colorsys
import configparser
import difflib
import email.message
import email.parser
import graphlib
import html.parser
import io
import ipaddress
import logging.config
import mimetypes
import optparse
import pickle
import plistlib
import pprint
import queue
import sched
import shlex
import sys
import textwrap
import threading
import timeit
import tomllib
import urllib.parse
import uuid
import warnings
from collections import OrderedDict, deque, namedtuple
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

print(calendar.month(2024, 2), colorsys.rgb_to_hsv(0.2, 0.4, 0.4), shlex.split('a "b c" d\\ e'))
config = configparser.ConfigParser()
config.read_string("[a]\nx = 1\ny = %(x)s2")
print(config.getint("a", "y"), tomllib.loads("[t]\nd = 1979-05-27T07:32:00Z\nn = [1, 2.5]"))
print(*difflib.unified_diff(["a\n", "b\n"], ["a\n", "c\n"]), textwrap.shorten("one two three", 12))
message = email.message.EmailMessage()
message["Subject"], message["To"] = "Héllo", "A <a@example.com>"
message.set_content("body")
print(message.as_string(), email.parser.Parser().parsestr("From: x\n\nhi").get_payload())
print(list(graphlib.TopologicalSorter({1: [2], 2: [3]}).static_order()), ipaddress.ip_network("10.0.0.0/30")[2])


class Links(html.parser.HTMLParser):
    def handle_starttag(self, tag, attrs):
        print(tag, attrs)


Links().feed('<a href="x?a=1&amp;b">')
print(mimetypes.guess_type("a.json"), urllib.parse.urlparse("http://h:1/p?q=a%20b"), uuid.uuid5(uuid.NAMESPACE_DNS, "a"))
print(uuid.uuid4().version, plistlib.loads(plistlib.dumps({"a": [1]})), optparse.OptionParser().parse_args(["x"])[1])
Pair = namedtuple("Pair", "a b")


@dataclass
class Row:
    cells: list


values = [Pair(1, 2), Row([{1}, b"x"]), OrderedDict(a=deque([1])), datetime(2024, 1, 2), Decimal("1.5"), Fraction(1, 3)]
for protocol in range(6):
    print(pickle.loads(pickle.dumps(values, protocol)) == values, end=" ")
print(pickle.dumps([1, "a", None]))
pprint.pprint(values, width=30)
tasks, future, local = queue.PriorityQueue(), Future(), threading.local()
tasks.put(2), tasks.put(1), future.set_result(3)
local.value = tasks.get()
print(local.value, future.result(), threading.Event().wait(0), timeit.timeit("1", number=3) >= 0)
scheduler = sched.scheduler()
scheduler.enter(0, 1, print, ("due",))
scheduler.run()
handler = {"class": "logging.StreamHandler", "stream": "ext://sys.stdout"}
logging.config.dictConfig({"version": 1, "handlers": {"h": handler}, "root": {"handlers": ["h"], "level": "INFO"}})
logging.getLogger("app").info("ready", extra={"k": 1})
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    compile('x is 1; "\\d"', "file.py", "exec")
print(sorted(str(warning.message)[:30] for warning in caught), sys.version_info >= (3, 14), io.StringIO("a").read())
