"""Each thing that a program can ask of its host."""

import datetime, io, os, random, sys, time

remote_class = record("HostClass", b"c" * 16, "Remote", False, {"kind": 1}, ())
remote = record("HostInstance", b"i" * 16, remote_class, {"shown": 2}, ("method",))
sys.path.insert(0, "/files")
from slow_package import member
import slow_module, slow_package


sys.modules["lazy"] = type("Lazy", (), {"anything": property(lambda self: pause("member"))})()
from lazy import anything

function = record("HostFunction", "pause", None)
results = [anything, function(1, key=2), host_name, remote.method(3), remote.lazy, remote.shown, member.value, slow_module.value]
results += [time.time(), time.gmtime()[:3], datetime.date.today(), random.Random().getstate()[1][1], random.random()]
results += [os.listdir("/files/slow_package")[:0]]
sys.stdin = type("Keyboard", (), {"readline": lambda self: pause("typed\n")})()
results.append(input())
print(results)
