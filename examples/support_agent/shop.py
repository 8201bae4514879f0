"""The shop's own code. Nothing here knows that a model calls it, apart from the `tool` options of three methods."""

import datetime
import enum
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal

from montane import tool
from pydantic import BaseModel, Field

TABLES = """
create table if not exists products (sku text primary key, name text, price text, stock integer);
create table if not exists orders (id integer primary key, customer text, sku text, total text, status text, placed text, address text);
create table if not exists refunds (id integer primary key, order_id integer, amount text);
create table if not exists tickets (id integer primary key, customer text, topic text, text text);
insert or ignore into products values ('LAMP', 'Desk lamp', '39.90', 12), ('RUG', 'Wool rug', '249.00', 0);
insert or ignore into orders values
    (1, 'c-100', 'LAMP', '39.90', 'shipped', '2026-11-02', '1 Quay Road'),
    (2, 'c-100', 'RUG', '249.00', 'paid', '2026-12-14', '1 Quay Road'),
    (3, 'c-200', 'LAMP', '39.90', 'paid', '2026-12-20', '9 Mill Lane');
"""


class Status(enum.Enum):
    PAID = "paid"
    SHIPPED = "shipped"
    CANCELLED = "cancelled"


class Order(BaseModel):
    id: int
    sku: str
    total: Decimal
    status: Status
    placed: datetime.date
    address: str


class Product(BaseModel):
    sku: str
    name: str
    price: Decimal


@dataclass
class Receipt:
    id: int
    order_id: int
    amount: Decimal


class NotFound(LookupError):
    """The customer has no such order."""


class Shop:
    """What one customer's agent may do."""

    def __init__(self, db: sqlite3.Connection, customer: str) -> None:
        self._db, self._customer = db, customer

    def tools(self) -> list[Callable[..., Any]]:
        return [getattr(self, name) for name in vars(Shop) if not name.startswith("_") and name != "tools"]

    def find_orders(self, status: Status | None = None) -> list[Order]:
        """The customer's orders, newest first."""
        rows = self._db.execute("select * from orders where customer = ? order by placed desc", [self._customer])
        return [order for order in (Order(**row) for row in rows) if status in (None, order.status)]

    @tool(raises=[NotFound])
    def get_order(self, order_id: int) -> Order:
        """One of the customer's orders."""
        for order in self.find_orders():
            if order.id == order_id:
                return order
        raise NotFound(f"there is no order {order_id}")

    def search_products(self, words: str) -> list[Product]:
        """The products whose name has these words."""
        rows = self._db.execute("select * from products where instr(lower(name), lower(?))", [words])
        return [Product(**row) for row in rows]

    def stock(self, skus: list[str]) -> dict[str, int]:
        """How many of each product are in the warehouse."""
        return {row["sku"]: row["stock"] for row in self._db.execute("select * from products") if row["sku"] in skus}

    def delivery_date(self, order_id: int) -> datetime.date | None:
        """When a shipped order is due."""
        order = self.get_order(order_id)
        return order.placed + datetime.timedelta(days=5) if order.status is Status.SHIPPED else None

    def refunds(self, order_id: int) -> list[Receipt]:
        """What has been paid back for an order."""
        rows = self._db.execute("select * from refunds where order_id = ?", [self.get_order(order_id).id])
        return [Receipt(row["id"], order_id, Decimal(row["amount"])) for row in rows]

    def change_address(self, order_id: int, address: Annotated[str, Field(min_length=5)]) -> Order:
        """Send an order elsewhere, if it has not been shipped."""
        self._db.execute("update orders set address = ? where id = ?", [address, self._unshipped(order_id)])
        return self.get_order(order_id)

    @tool(needs_approval=True)
    def cancel_order(self, order_id: int) -> Order:
        """Cancel an order, if it has not been shipped."""
        self._db.execute("update orders set status = 'cancelled' where id = ?", [self._unshipped(order_id)])
        return self.get_order(order_id)

    @tool(needs_approval=True, raises=[NotFound])
    def refund(self, order_id: int, amount: Annotated[Decimal, Field(gt=0)]) -> Receipt:
        """Pay back some or all of an order."""
        left = self.get_order(order_id).total - sum(receipt.amount for receipt in self.refunds(order_id))
        if amount > left:
            raise ValueError(f"only {left} is left to pay back")
        self._db.execute("insert into refunds (order_id, amount) values (?, ?)", [order_id, str(amount)])
        return self.refunds(order_id)[-1]

    def open_ticket(self, topic: Literal["delivery", "payment", "other"], text: str) -> int:
        """Hand the case to a person, and give the ticket's number."""
        row = self._db.execute("insert into tickets values (null, ?, ?, ?) returning id", [self._customer, topic, text])
        return int(row.fetchone()["id"])

    def _unshipped(self, order_id: int) -> int:
        if self.get_order(order_id).status is not Status.PAID:
            raise ValueError("the order has been shipped or cancelled")
        return order_id
