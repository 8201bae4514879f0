import sqlite3


class Total:
    total = 0

    def step(self, n):
        self.total += n

    def inverse(self, n):
        self.total -= n

    def value(self):
        return self.total

    finalize = value


con = sqlite3.connect("shop.db")
con.row_factory = sqlite3.Row
con.create_window_function("moving", 1, Total)
con.executescript("""
    pragma foreign_keys = on;
    attach ':memory:' as scratch;
    create table stock(n);
    create table scratch.blobs as select zeroblob(4) as data;
    insert into stock values (1), (2), (3);
""")
con.execute("insert into stock values (4)")
con.execute("savepoint later")
con.execute("insert into stock values (5)")
blob = con.blobopen("blobs", "data", 1, name="scratch")
blob.write(b"ab")
read_ahead = con.execute("select n from stock")
replayed = con.execute("select moving(n) over (order by n rows 1 preceding) as sum from stock")
first = next(replayed)
other = sqlite3.connect(":memory:")
other.execute("create table names(name)")


def rows():
    yield ("before",)
    fetching = other.execute("values (1), (2)")
    fetching.row_factory = lambda cursor, row: pause() and row[0] if row[0] == 1 else row[0]
    yield (f"after {len(fetching.fetchall())}",)


other.executemany("insert into names values (?)", rows())
print(other.execute("select * from names").fetchall())
print(first["sum"], [row["sum"] for row in replayed], [row[0] for row in read_ahead])
blob.write(b"cd")
print(blob[:])
blob.close()
con.execute("rollback to later")
con.commit()
print([tuple(row) for row in con.execute("select n, data from stock, blobs")], con.total_changes)
