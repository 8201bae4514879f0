# The page gives this program some tools. help(list_orders) describes one.
import asyncio
from collections import Counter

totals = Counter()
for order in list_orders():
    totals[order["item"]] += order["count"]

# An async tool can be called many times at once.
prices = await asyncio.gather(*(price_of(item) for item in totals))
for (item, count), price in zip(totals.items(), prices):
    print(f"{count:3} x {item:<7} {count * price:6.2f}")

totals.most_common(1)
