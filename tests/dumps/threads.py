# Threads that wait for each thing that a thread can, while the others are ready or await the host.
import _queue
import _thread
import asyncio

log, items, lock, local = [], _queue.SimpleQueue(), _thread.allocate_lock(), _thread._local()
_thread.stack_size(1 << 20)


def start(function):
    return _thread.start_joinable_thread(function, daemon=False)


def takes_item():
    local.name = "taker"
    log.append((items.get(), local.name))


def takes_lock():
    with lock:
        log.append("locked")


def awaits_host():
    log.append(asyncio.run(later("answer")))
    items.put(pause("item"))
    lock.release()


lock.acquire()
taker = start(takes_item)
start(takes_lock)
start(lambda: log.append(taker.join()))
start(awaits_host)
_thread._shutdown()
print(log, _thread.stack_size(), _thread._count())
