"""Pack, hash, encode and scan binary records."""

import base64
import hashlib
import struct

ROUNDS = 9

RECORD = struct.Struct("<IHd8s")
checksum = 0
for turn in range(ROUNDS):
    buffer = bytearray()
    for i in range(9000):
        buffer += RECORD.pack(i, (i + turn) % 65_536, i / 3, f"s{i % 100}".encode())
    for number, kind, value, name in RECORD.iter_unpack(base64.b64decode(base64.b64encode(buffer))):
        label = name.rstrip(b"\0").decode()
        checksum += int(hashlib.sha256(f"{label}:{number}".encode()).hexdigest()[:4], 16) + kind + int(value)
    checksum += sum(byte & 15 for byte in buffer[:50_000]) + int.from_bytes(buffer[4:8], "big")
print(checksum)
