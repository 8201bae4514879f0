"""Reconciles invoices with payments, and writes a report."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from decimal import Decimal


@dataclass
class Invoice:
    number: str
    customer: str
    due: date
    amount: Decimal
    paid: Decimal = Decimal(0)


rows = [
    {
        "number": f"INV-{n:06}",
        "customer": f"Customer {n % 310}",
        "due": f"2026-{n % 12 + 1:02}-{n % 28 + 1:02}",
        "amount": f"{n % 977}.{n % 100:02}",
    }
    for n in range(40_000)
]
invoices = {
    row["number"]: Invoice(row["number"], row["customer"], date.fromisoformat(row["due"]), Decimal(row["amount"]))
    for row in json.loads(json.dumps(rows))
}
for n in range(0, 60_000, 2):
    if invoice := invoices.get(f" inv-{n:06} ".strip().upper()):
        invoice.paid += (invoice.amount / (n % 3 + 1)).quantize(Decimal("0.01"))
owed = defaultdict(list)
for invoice in invoices.values():
    if invoice.paid < invoice.amount and invoice.due + timedelta(days=30) < date(2026, 10, 1):
        owed[invoice.customer].append(invoice)
totals = sorted(((sum(it.amount - it.paid for it in late), name) for name, late in owed.items()), reverse=True)
report = [f"{name:<16}{total:>12,.2f}" for total, name in totals]
print(report[0], len(json.dumps([asdict(it) for late in owed.values() for it in late[:20]], default=str)))
