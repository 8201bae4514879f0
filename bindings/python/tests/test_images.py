"""What a program shows reaches its host."""

import montane
import pytest
from fixtures import on_a_loop, pool, session

PNG = b"\x89PNG\r\n\x1a\n..."
SHOW = f"from _host_os import show_image\nshow = lambda data={PNG}: show_image(data, 'image/png')\n"


def test_callback_gets_images_in_order_with_the_output(session):
    events = []
    callbacks = {"print_callback": lambda _, text: events.append(text), "image_callback": lambda *it: events.append(it)}
    assert session.feed_run(SHOW + "print(1)\nshown = show()\nprint(2)\nshown", **callbacks) is True
    assert events == ["1\n", (PNG, "image/png"), "2\n"]
    assert session.feed_start("show()", **callbacks).output is True
    assert session.feed_run("show()") is False
    probe = "__import__('_host_os').takes_images()"
    assert (session.feed_run(probe), session.feed_start(probe, **callbacks).output, len(events)) == (False, True, 4)


@on_a_loop
async def test_callback_may_be_async():
    shown = []

    async def keep(data, media_type):
        shown.append(data)
        return object()

    async with montane.AsyncMonty(packages=[]) as other, other.checkout() as opened:
        assert await opened.feed_run(SHOW + "show()", image_callback=keep) is True
    assert shown == [PNG]


def test_only_images_are_shown_and_only_so_many(session):
    with pytest.raises(montane.MontyRuntimeError, match="only a PNG or JPEG"):
        session.feed_run(SHOW + "show(b'<svg/>')", image_callback=print)
    with pytest.raises(montane.MontyRuntimeError, match="at most 128 MiB"):
        session.feed_run(f"while True: show({PNG} + bytes(20 << 20))", image_callback=lambda *_: None)


def test_outcome_has_the_images_of_its_own_run(pool):
    with montane.Sandbox(pool=pool) as sandbox:
        assert sandbox.run(SHOW + "show()\nshow()\n1 / 0").images == [PNG, PNG]
        assert sandbox.run("1").images == []
