import struct

for code in "e", "<f", "d", "F", "<F", "D":
    for number in 10**25, 10**39, 10**400, -1e300:
        try:
            print(code, struct.pack(code, number))
        except (struct.error, OverflowError) as error:
            print(code, repr(error))
