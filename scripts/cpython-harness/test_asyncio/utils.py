"""The one helper that the tests of tasks need from a module that is otherwise about sockets."""

import asyncio
from collections.abc import Coroutine
from typing import Any


async def await_without_task(coroutine: Coroutine[Any, Any, object]) -> None:
    """Drives the coroutine from a callback of the loop, where no task is current."""
    raised: list[BaseException] = []

    def drive() -> None:
        try:
            for _ in coroutine.__await__():
                pass
        except BaseException as error:  # noqa: BLE001
            raised.append(error)

    asyncio.get_running_loop().call_soon(drive)
    await asyncio.sleep(0)
    if raised:
        raise raised[0]
