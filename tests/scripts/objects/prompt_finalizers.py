# A finalizer has run by the time the program next reads a global.
import weakref

alive = 0


class Counted:
    def __init__(self):
        global alive
        alive += 1

    def __del__(self):
        global alive
        alive -= 1


def make():
    item = Counted()


def forget(_):
    global alive
    alive = "forgotten"


def observe():
    item = Counted()
    del item
    deleted = alive
    make()
    returned = alive
    items = [Counted()]
    items[0] = None
    return deleted, returned, alive


for _ in range(3):
    item = Counted()
    del item
    print(alive, observe())

target = set()
reference = weakref.ref(target, forget)
target = None
print(alive)
