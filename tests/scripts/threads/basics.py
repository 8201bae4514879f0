# Threads, locks and locals, in programs whose output does not depend on the order of switches.
import contextvars
import queue
import sys
import threading


def together(*functions):
    threads = [threading.Thread(target=function) for function in functions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return threads


def outcome(action):
    try:
        return action()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


seen = []
(thread,) = together(lambda: seen.append((threading.current_thread().name, threading.active_count())))
print(seen, thread.is_alive(), outcome(thread.start), outcome(threading.current_thread().join))

# A thread that never waits still gives way.
sys.setswitchinterval(1e-5)
flag = False


def spin():
    while not flag:
        pass


def raise_flag():
    global flag
    flag = True


together(spin, raise_flag)
total, guarded, lock = 0, [0], threading.Lock()


def count():
    global total
    for _ in range(1500):
        total += 1
        with lock:
            guarded[0] = sum([guarded[0], 1])


together(count, count, count)
print(total, guarded, lock.locked(), outcome(lock.release))

reentrant = threading.RLock()
with reentrant, reentrant:
    together(lambda: print(reentrant.acquire(blocking=False), outcome(reentrant.release)))
print(outcome(lambda: lock.acquire(False, 1)), outcome(lambda: lock.acquire(timeout=-2)))

for kind in queue.Queue, queue.SimpleQueue:
    there, back = kind(), kind()

    def double():
        for item in iter(there.get, None):
            back.put(item * 2)

    def ask():
        print([there.put(n) or back.get() for n in range(4)], outcome(back.get_nowait))
        there.put(None)

    together(double, ask)

barrier, order = threading.Barrier(3), []
together(*[lambda: (order.append("before"), barrier.wait(), order.append("after"))] * 3)
print(order)


class Tally(threading.local):
    def __init__(self, start):
        self.count = start


class Noisy:
    def __del__(self):
        print("freed with its thread")


tally, variable = Tally(10), contextvars.ContextVar("variable", default="unset")
tally.count += 1
variable.set("main")
together(lambda: print(dict(vars(tally)), variable.get(), variable.set("other") and setattr(tally, "held", Noisy())))
print(vars(tally), variable.get())

# Each thread handles its own exception.
try:
    1 / 0
except ZeroDivisionError:
    together(lambda: print(sys.exception()))
    print(repr(sys.exception()))
threading.excepthook = lambda failure: print("hook:", repr(failure.exc_value), failure.thread.is_alive())
together(lambda: {}["key"])


# A generator that waits is still running.
def waits():
    entered.set()
    yield leave.wait()


entered, leave, generator = threading.Event(), threading.Event(), waits()
together(lambda: print(list(generator)), lambda: (entered.wait(), print(outcome(lambda: next(generator))), leave.set()))


# So is a hook, whose state is not all in frames.
class Patient:
    def __hash__(self):
        asked.put(None)
        return answers.get()


asked, answers = queue.SimpleQueue(), queue.SimpleQueue()
asking = threading.Thread(target=lambda: print(len({Patient()})))
asking.start()
asked.get()
answers.put(1)
asking.join()
answering = threading.Thread(target=lambda: answers.put(asked.get() or 7))
answering.start()
print(hash(Patient()))
answering.join()
