import os

import _host_os

# It is sent before the call below, and the read-only mount refuses it.
_host_os.hold_write("/files/refused", None, b"held", 100)
write = _host_os.hold_write(None, 2, b"kept", 100)
pause()
print(write.offset, write.seal(), write.take(), os.path.exists("/files/refused"))
try:
    _host_os.check_writes("/files/refused")
except PermissionError as error:
    print(error)
