"""Small writes to a mount are sent together, before anything could miss them."""

import montane
import pytest
from montane import MontyRuntimeError

WRITE = "f = open('out', 'w')\nfor piece in 'abc':\n    f.write(piece)\n"


@pytest.fixture(scope="module")
def pool():
    with montane.Monty(max_processes=2) as pool:
        yield pool


@pytest.fixture
def session(pool):
    with pool.checkout(limits={"max_feed_steps": 300_000}) as session:
        yield session


@pytest.fixture
def mount(tmp_path):
    return lambda **options: montane.MountDir(host_path=tmp_path, virtual_path="/data", mode="read-write", **options)


def pauses(step):
    names = []
    while not isinstance(step, montane.MontyComplete):
        names.append(step.function_name)
        step = step.resume_auto()
    return names


def test_rows_cost_a_few_calls(session, mount, tmp_path):
    code = "import csv\nwith open('out', 'w') as f:\n    csv.writer(f).writerows([n, 'é'] for n in range(3000))"
    assert pauses(session.feed_start(code, mount=mount())) == ["open"] + ["Path.write_bytes_at"] * 2
    assert (tmp_path / "out").read_text("utf-8").splitlines() == [f"{n},é" for n in range(3000)]


def test_files_written_in_turn_are_each_buffered(session, mount, tmp_path):
    code = "files = [open(name, 'ab') for name in 'xyz']\nfor n in range(3000):\n    files[n % 3].write(bytearray(1))"
    assert len(pauses(session.feed_start(code, mount=mount()))) < 15
    assert [(tmp_path / name).stat().st_size for name in "xyz"] == [1000] * 3


def test_random_reads_cost_a_few_calls(session, mount, tmp_path):
    (tmp_path / "in").write_bytes(bytes(range(250)) * 4000)
    code = "f = open('in', 'rb')\nfor at in (n * 61_803 % 10**6 for n in range(2000)):\n    assert f.read(f.seek(at) * 0 + 1)[0] == at % 250"
    assert len(pauses(session.feed_start(code, mount=mount()))) < 100


def test_seek_sees_what_the_host_has_changed(session, mount, tmp_path):
    (tmp_path / "in").write_bytes(b"old data")
    code = "f = open('in', 'rb')\nf.read(3), change(), f.seek(0), f.read(3)"
    lookup = {"change": lambda: (tmp_path / "in").write_bytes(b"new data")}
    assert session.feed_run(code, mount=mount(), external_lookup=lookup) == (b"old", 8, 0, b"new")


@pytest.mark.parametrize("ending", ["1 / 0", "while True: pass", "stop()", "import time\ntime.sleep(1e9)"])
def test_writes_are_made_however_the_feed_ends(session, mount, tmp_path, ending):
    with pytest.raises(MontyRuntimeError):
        session.feed_run(WRITE + ending, mount=mount(), external_lookup={"stop": session.interrupt})
    assert (tmp_path / "out").read_text() == "abc"


def test_interrupt_of_a_running_feed_loses_no_write(pool, mount, tmp_path):
    with pool.checkout(print_flush_interval=0) as session, pytest.raises(MontyRuntimeError, match="KeyboardInterrupt"):
        code = WRITE + "with f:\n    print()\n    while True: pass"
        session.feed_run(code, mount=mount(), print_callback=lambda *_: session.interrupt())
    assert (tmp_path / "out").read_text() == "abc"


@pytest.mark.parametrize("call", ["peek()", "repr(type('Hook', (), {'__repr__': lambda _: peek()})())"])
def test_host_function_finds_the_writes_made(session, mount, tmp_path, call):
    assert (
        session.feed_run(WRITE + call, mount=mount(), external_lookup={"peek": (tmp_path / "out").read_text}) == "abc"
    )


@pytest.mark.parametrize("last, result", [("'done'", "done"), ("ask()", 7)])
def test_dump_made_at_any_pause_loses_no_write(pool, session, mount, tmp_path, last, result):
    options = {"mount": mount(), "external_lookup": {"ask": lambda: 7}}
    step = session.feed_start(WRITE + last, **options).resume_auto().resume_auto()
    assert (step.function_name, (tmp_path / "out").read_text()) == ("Path.write_bytes_at", "a")
    with pool.checkout() as other:
        step = other.load_snapshot(step.dump(), **options)
        while not isinstance(step, montane.MontyComplete):
            step = step.resume_auto()
    assert (step.output, (tmp_path / "out").read_text()) == (result, "abc")


@pytest.mark.parametrize("later", ["f.close()", "f.flush()", "open('out').read(), f.write('d')"])
def test_refused_write_is_raised_by_the_files_next_use(session, mount, later):
    code = f"{WRITE}try:\n    {later}\nexcept OSError as error:\n    number = error.errno\nnumber"
    assert session.feed_run(code, mount=mount(write_bytes_limit=2)) == 122


@pytest.mark.parametrize("later", ["", "del f"])
def test_refused_write_that_nobody_saw_fails_the_feed(session, mount, later):
    with pytest.raises(MontyRuntimeError, match="write limit"):
        session.feed_run(WRITE + later, mount=mount(write_bytes_limit=2))
    assert session.feed_run("1") == 1


def test_write_in_a_feed_without_the_mount_fails_at_once(session, mount):
    session.feed_run(WRITE, mount=mount())
    assert session.feed_run("try:\n    f.write('d')\nexcept PermissionError:\n    seen = True\nseen")
