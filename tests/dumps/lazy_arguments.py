"""Draining the iterators of a call, and waiting at the end for a call that nothing awaited."""

import asyncio

setting = greeting
items = await later(pause(n) for n in range(2))
forgotten = asyncio.ensure_future(started("end"))
setting, items
