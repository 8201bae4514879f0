"""One session of the soak test: its seeded plan, what disturbs it, and the outcomes that are right."""

import asyncio
import inspect
import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from random import Random
from typing import Any, Self

import montane
from programs import PROGRAMS, double

# The weights. 'stop' freezes the worker, which costs a second's wait for its deadline.
DISTURBANCES = {"none": 300, "interrupt": 150, "kill": 60, "leave": 40, "stop": 0.2}
BLOCKING_DISTURBANCES = DISTURBANCES | {"ctrl-c": 60}
ASYNC_DISTURBANCES = DISTURBANCES | {"cancel feed": 150, "cancel session": 150}

_LEFT = object()


@dataclass(frozen=True)
class Plan:
    n: int
    program: str
    disturbance: str
    delay: float
    from_the_start: bool
    """Whether the delay counts from before the feed, or from its first host call."""
    by_snapshots: bool
    moves: bool
    """Whether the session ends in a dump, which another loads."""

    @classmethod
    def choose(cls, seed: int, n: int, is_async: bool) -> Self:
        random = Random(f"{seed} {n}")
        weights = ASYNC_DISTURBANCES if is_async else BLOCKING_DISTURBANCES
        [disturbance] = random.choices(list(weights), list(weights.values()))
        names = [
            name
            for name, program in PROGRAMS.items()
            if (is_async or not program.needs_async) and not (program.is_endless and disturbance == "none")
        ]
        name = "spin" if disturbance == "stop" else random.choice(names)
        delay = random.choice([0, 0.0002, 0.002]) * random.random()
        # An interrupt that comes before its feed does nothing.
        may_be_early = not PROGRAMS[name].is_endless or disturbance not in ("interrupt", "stop")
        by_snapshots = disturbance == "leave" or random.random() < 0.2
        return cls(
            n, name, disturbance, delay, may_be_early and random.random() < 0.5, by_snapshots, random.random() < 0.1
        )


async def _done(result: Any) -> Any:
    """Lets one coroutine drive both kinds of session. With a blocking one, it never suspends."""
    return await result if inspect.isawaitable(result) else result


class Trial:
    """Runs a plan. Anything that it raises is a fault."""

    def __init__(
        self, plan: Plan, pool: montane.Monty | montane.AsyncMonty, mount: montane.MountDir, threads: ThreadPoolExecutor
    ) -> None:
        self._plan, self._program, self._pool, self._mount = plan, PROGRAMS[plan.program], pool, mount
        self._threads, self._disturber = threads, Future[None]()
        self._disturber.set_result(None)
        self._is_armed = False
        self._session: Any = None
        self._feed: asyncio.Task[Any] | None = None
        self._printed: list[str] = []

    async def run(self) -> str:
        """How the feed ended."""
        if self._plan.disturbance != "cancel session":
            return await self._sessions()
        task = asyncio.create_task(self._sessions())
        # The second lands in the clean-up after the first.
        for delay in (self._plan.delay * 5, 0)[: 1 + self._plan.from_the_start]:
            await asyncio.sleep(delay)
            task.cancel()
        await asyncio.wait([task])
        return "cancelled" if task.cancelled() else task.result()

    async def _open(self, stack: AsyncExitStack, limits: montane.ResourceLimits) -> Any:
        session = self._pool.checkout(limits=limits)
        if isinstance(session, montane.MontySession):
            return stack.enter_context(session)
        return await stack.enter_async_context(session)

    async def _sessions(self) -> str:
        plan, limits = self._plan, self._program.limits
        if plan.disturbance == "stop":
            limits = {"max_turn_duration_secs": 0.2}
        async with AsyncExitStack() as stack:
            self._session = session = await self._open(stack, limits)
            assert await _done(session.feed_run("mine = n\n'begun' in globals()", inputs={"n": plan.n})) is False
            ending = await self._disturbed_feed()
            if plan.disturbance in ("kill", "stop"):
                return ending
            if ending != "left":
                assert await _done(session.feed_run("mine")) == plan.n
            if not plan.moves or (ending == "left" and plan.program == "hook"):
                return ending
            dump = await _done(session.dump())
        async with AsyncExitStack() as stack:
            session = await self._open(stack, {})
            if ending == "left":
                assert (await _done(session.load_snapshot(dump))).variables()["mine"] == str(plan.n)
            else:
                await _done(session.load_session(dump))
                assert await _done(session.feed_run("mine")) == plan.n
        return ending

    async def _disturbed_feed(self) -> str:
        plan, program, disturbance = self._plan, self._program, self._plan.disturbance
        try:
            if disturbance == "cancel feed":
                self._feed = asyncio.create_task(self._run_feed())
            if plan.from_the_start and disturbance != "ctrl-c":
                self._arm()
            value = await (self._feed or self._run_feed())
        except montane.MontyRuntimeError as error:
            if disturbance == "interrupt" and isinstance(error.exception(), KeyboardInterrupt):
                return "interrupted"
            assert program.error is not None and str(error).startswith(program.error), error
            return "limit" if program.limits else "raised"
        except montane.MontyCrashedError as error:
            assert disturbance == ("stop" if error.timed_out else "kill"), error
            return "crashed"
        except KeyboardInterrupt:
            if disturbance != "ctrl-c":
                raise
            return "interrupted"
        except asyncio.CancelledError:
            if disturbance != "cancel feed":
                raise
            return "cancelled"
        finally:
            # A disturbance that is late must not reach the next feed, or the worker's next session.
            self._disturber.result()
        if value is _LEFT:
            return "left"
        assert program.value is not None and value == program.value(plan.n), f"wrong answer {value!r:.200}"
        assert "".join(self._printed) == program.output(plan.n), "wrong output"
        return "answered"

    async def _run_feed(self) -> Any:
        plan = self._plan
        feed = self._session.feed_start if plan.by_snapshots else self._session.feed_run
        lookup = {"begun": self._arm, "double": double, "later": _later, "never": _never}
        step = await _done(
            feed(
                f"begun()\n{self._program.code}",
                inputs={"n": plan.n},
                external_lookup=lookup,
                print_callback=lambda _, text: self._printed.append(text),
                mount=self._mount,
            )
        )
        if not plan.by_snapshots:
            return step
        resumes_left = plan.n % (1 if self._program.is_endless else 5)
        while not isinstance(step, montane.MontyComplete):
            if plan.disturbance == "leave" and (resumes_left := resumes_left - 1) < 0:
                return _LEFT
            step = await _done(step.resume_auto())
        return step.output

    def _arm(self) -> None:
        if self._is_armed:
            return
        self._is_armed, disturbance, pid = True, self._plan.disturbance, self._session.worker_pid
        if disturbance == "ctrl-c":
            raise KeyboardInterrupt
        if self._feed is not None:
            asyncio.get_running_loop().call_later(self._plan.delay, self._feed.cancel)
        actions: dict[str, Callable[[], None]] = {
            "interrupt": self._session.interrupt,
            "kill": lambda: self._kill(pid),
            "stop": lambda: os.kill(pid, signal.SIGSTOP),
        }
        if disturbance in actions:
            self._disturber = self._threads.submit(_after, self._plan.delay, actions[disturbance])

    def _kill(self, pid: int) -> None:
        os.kill(pid, signal.SIGKILL)
        # Until it is dead, the pool cannot know. Reaping it is left to the pool, which may be quicker.
        with suppress(ChildProcessError):
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        # A feed that waits for the host finds its worker dead when that wait ends.
        if self._plan.program.startswith("long"):
            self._session.interrupt()


def _after(delay: float, action: Callable[[], None]) -> None:
    time.sleep(delay)
    action()


async def _later(n: int) -> int:
    await asyncio.sleep(n % 3 / 5000)
    return n


async def _never() -> None:
    await asyncio.Event().wait()
