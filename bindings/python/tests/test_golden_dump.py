"""What the host wraps around a dump, a signature and the host's own state, must load for ever too."""

from pathlib import Path

import montane
import pytest

# Dumped at `pause()`, with the key below and an empty overlay at /data:
#
#     import asyncio
#     with open('/data/note.txt', 'w') as file:
#         file.write('kept')
#     nap = asyncio.create_task(asyncio.sleep(0.2, 'slept'))
#     await asyncio.sleep(0)
#     pause(), await nap, open('/data/note.txt').read()
DUMP = Path(__file__).parents[3] / "tests/dumps/host_state.signed"


def test_a_signed_dump_with_an_overlay_and_a_sleep_loads(tmp_path):
    mount = montane.MountDir(virtual_path="/data", host_path=tmp_path, mode="overlay")
    with montane.Monty(dump_key=b"golden" * 6) as pool, pool.checkout() as session:
        step = session.load_snapshot(DUMP.read_bytes(), mount=mount).resume({"return_value": 1})
        while not isinstance(step, montane.MontyComplete):
            step = step.resume_auto()
        assert step.output == (1, "slept", "kept")


# Dumped at `import_stubs` in the second feed of a session with the stubs `city: str` and the concise format:
#
#     import tool                                    # def half(n: int) -> int: return n // 2
#     def twice(n: int) -> int: return count * n     # count is 2
#     word = city                                    # city is 'Oslo'
#
#     import kit
#     twice(tool.half(kit.size(word + end)))         # end is '!!'
def test_a_dump_in_the_middle_of_a_type_check_loads():
    modules = {"kit": montane.ExternalModule({"size": len})}
    with montane.Monty() as pool, pool.checkout(external_modules=modules) as session:
        step = session.load_snapshot(DUMP.with_name("type_check.paused").read_bytes())
        while not isinstance(step, montane.MontyComplete):
            step = step.resume_auto()
        assert step.output == 6
        for code in "twice(word)", "tool.half(city)", "twice(end)":
            with pytest.raises(montane.MontyTypingError, match=r"^main.py:1:\d+: error\[invalid-argument-type\]"):
                session.feed_run(code)
