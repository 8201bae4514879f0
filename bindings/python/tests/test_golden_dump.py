"""What the host wraps around a dump, a signature and the host's own state, must load for ever too."""

from pathlib import Path

import montane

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
