"""`asyncio.sleep`, apart from the rest so that it loads quickly."""

from _asyncio import _next_turn, _start_sleep  # type: ignore[attr-defined]


async def sleep(delay: float, result: object = None) -> object:
    """Wait for `delay` seconds while other tasks run, and return `result`."""
    await (_next_turn() if delay <= 0 else _start_sleep(delay))
    return result
