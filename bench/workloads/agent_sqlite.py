"""Load orders into SQLite, then look rows up, update them, and report with joins, windows and a function."""

import sqlite3

ROUNDS = 3

checksum = 0
for turn in range(ROUNDS):
    con = sqlite3.connect(":memory:")
    con.executescript("""
        create table customers(id integer primary key, name text, region text);
        create table orders(id integer primary key, customer integer, sku text, cents integer);
        create index by_customer on orders(customer);
    """)
    con.create_function("band", 1, lambda cents: cents // 500, deterministic=True)
    with con:
        customers = [(i, f"Customer {i}", f"region{i % 7}") for i in range(2000)]
        con.executemany("insert into customers values (?, ?, ?)", customers)
        orders = ((i * 31 % 2000, f"P{i * 17 % 300}", 99 + i * 13 % 4000) for i in range(20_000))
        con.executemany("insert into orders(customer, sku, cents) values (?, ?, ?)", orders)
        for i in range(5000):
            (cents,) = con.execute("select cents from orders where id = ?", (1 + i * 3 + turn,)).fetchone()
            con.execute("update orders set cents = :cents where id = :id", {"cents": cents + 1, "id": 1 + i})

    con.row_factory = sqlite3.Row
    for row in con.execute("select * from orders join customers on customers.id = customer"):
        checksum += row["cents"] + len(row["region"])
    report = """
        select region, band(cents) as band, sum(cents) as total, rank() over (order by sum(cents)) as place
        from orders join customers on customers.id = customer group by 1, 2
    """
    checksum += sum(row["total"] * row["place"] for row in con.execute(report))
    con.close()

print(checksum)
