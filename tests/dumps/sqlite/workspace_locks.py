import sqlite3
import threading


def insert(n):
    with sqlite3.connect("shop.db") as own:
        try:
            own.execute("insert into stock values (?)", (n,))
        except sqlite3.OperationalError:
            # The wait timed out while the dump was stored.
            committed.wait()
            own.execute("insert into stock values (?)", (n,))


committed = threading.Event()
con = sqlite3.connect("shop.db")
con.execute("create table stock(n)")
con.execute("insert into stock values (1)")
waiting = threading.Thread(target=insert, args=(2,))
waiting.start()
waiting.join(0.001)
pause()
con.commit()
committed.set()
waiting.join()
print(con.execute("select * from stock").fetchall())
