import sqlite3
import threading


def insert(n):
    with sqlite3.connect("shop.db") as own:
        own.execute("insert into stock values (?)", (n,))


con = sqlite3.connect("shop.db")
con.execute("create table stock(n)")
con.execute("insert into stock values (1)")
waiting = threading.Thread(target=insert, args=(2,))
waiting.start()
waiting.join(0.001)
pause()
con.commit()
waiting.join()
print(con.execute("select * from stock").fetchall())
