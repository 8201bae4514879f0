# A package may import what the sandbox lacks, and fails on use. The program's own import fails at once.
import os
from unittest import mock

with open("client.py", "w") as file:
    file.write("""
import ctypes.util, http.client, mmap, select, signal, socket, ssl, subprocess
from multiprocessing.pool import ThreadPool
from urllib import request
from urllib.request import URLError, urlopen

class Connection(http.client.HTTPConnection):
    retries = 3

def run(out=subprocess.PIPE, context: ssl.SSLContext | None = None):
    try:
        return subprocess.run(["ls"], stdout=out)
    except (subprocess.CalledProcessError, socket.timeout, URLError):
        return "failed"

def is_modern():
    return "yes" if ssl.HAS_SNI else "no"
""")

import client

print(client.Connection.retries, client.socket.error, client.request.urlopen is client.urlopen)
with mock.patch("subprocess.run", return_value="mocked"):
    print(client.run())

for statement in (
    "client.run()",
    "client.is_modern()",
    "client.Connection('example.org')",
    "client.urlopen('http://example.org')",
    "client.ThreadPool(2)",
    "client.ctypes.util.find_library('c')",
    "client.signal.SIGINT + 1",
    "import subprocess",
    "import multiprocessing.pool",
    "from urllib import request",
    "from http.client import HTTPConnection",
    "__import__('importlib').import_module('socket')",
    "import requests",
    "import dotenv",
    "os.system('ls')",
    "os.popen('ls')",
):
    try:
        exec(statement)
    except (ImportError, OSError) as error:
        print(type(error).__name__, error)
