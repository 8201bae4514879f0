"""The filesystem and the environment in a session's own memory."""

import asyncio
import contextlib
import time

import montane
import pytest
from montane import MontyRuntimeError, Workspace
from servers import in_session, serve

PRELUDE = "import os, shutil, tempfile\nfrom pathlib import Path\n"


@pytest.fixture(scope="module")
def pool():
    with montane.Monty(max_processes=3) as pool:
        yield pool


@pytest.fixture
def checkout(pool):
    with contextlib.ExitStack() as stack:
        yield lambda workspace=None, **options: stack.enter_context(pool.checkout(workspace=workspace, **options))


@pytest.fixture
def session(checkout):
    session = checkout(Workspace({"data/in.csv": b"a,b\n", "notes.txt": "é"}, {"REGION": "north"}))
    session.feed_run(PRELUDE)
    return session


@pytest.fixture
def mount(tmp_path):
    (tmp_path / "mounted.txt").write_text("from the host")
    with contextlib.ExitStack() as stack:
        yield lambda at="/data": stack.enter_context(montane.MountDir(host_path=tmp_path, virtual_path=at))


def test_program_has_a_whole_machine_and_makes_no_host_call(session):
    code = """
Path('helper.py').write_text('ANSWER = 42')
import helper
with tempfile.TemporaryDirectory() as scratch:
    shutil.copy('notes.txt', scratch)
    copied = os.listdir(scratch), scratch.startswith('/tmp/')
environment = dict(os.environ), os.getenv('NONE', 'default'), len(os.urandom(5))
os.getcwd(), os.listdir('/'), os.path.exists('/etc/passwd'), helper.ANSWER, copied, environment
"""
    done = session.feed_start(code)
    assert isinstance(done, montane.MontyComplete)
    environment = {"REGION": "north"}, "default", 5
    assert done.output == ("/workspace", ["tmp", "workspace"], False, 42, (["notes.txt"], True), environment)
    with pytest.raises(MontyRuntimeError, match="FileNotFoundError"):
        session.feed_run("open('/etc/passwd')")


def test_host_reads_and_writes_files_as_a_mapping(session):
    files = session.files
    files["deep/er/new.bin"] = b"\xff"
    del files["notes.txt"]
    assert session.feed_run("Path('out').write_text('ok'), Path('deep/er/new.bin').read_bytes()") == (2, b"\xff")
    assert dict(files) == {"data/in.csv": b"a,b\n", "deep/er/new.bin": b"\xff", "out": b"ok"}
    assert ("out" in files, "data" in files, files.get("notes.txt"), files.sizes()["out"]) == (True, False, None, 2)
    assert abs(session.feed_run("os.path.getmtime('deep/er/new.bin')") - time.time()) < 600
    with pytest.raises(KeyError):
        del files["data"]
    with pytest.raises(IsADirectoryError):
        files["data"] = b""


@pytest.mark.parametrize("name", ["../tmp/x", "/tmp/x", "a/../../x", "", ".", "a/", "a\0", "x" * 256])
def test_no_name_leaves_the_workspace(session, name):
    session.feed_run("Path('/tmp/x').write_text('private')")
    assert name not in session.files
    with pytest.raises(ValueError, match="cannot name a file"):
        session.files[name] = b""
    with pytest.raises(ValueError, match="cannot name a file"):
        Workspace({name: b""})


@pytest.mark.parametrize(
    "options, error",
    [
        ({"files": {"a": b"", "a/b": b""}}, ValueError),
        ({"files": {"a/b": b"", "a": b""}}, ValueError),
        ({"files": {"a": 1}}, TypeError),
        ({"files": ["a"]}, TypeError),
        ({"environ": {"A": 1}}, TypeError),
        ({"environ": {"A=B": ""}}, ValueError),
    ],
)
def test_bad_options_are_refused(options, error):
    with pytest.raises(error):
        Workspace(**options)


def test_files_need_a_workspace(checkout):
    with pytest.raises(RuntimeError, match="no workspace"):
        list(checkout().files)


def test_each_session_has_its_own_copy(checkout):
    workspace = Workspace({"f": "given"})
    checkout(workspace).feed_run("open('f', 'w').write('changed')")
    assert checkout(workspace).files["f"] == b"given"


def test_changed_files_are_taken_once(session):
    session.files["by_the_host"] = b""
    session.feed_run("open('notes.txt', 'a').close(), open('data/in.csv').read(), Path('/tmp/t').write_text('t')")
    assert session.files.take_changed() == {}
    session.feed_run("Path('new').write_text('n'), Path('gone').touch(), os.remove('gone'), os.rename('data', 'kept')")
    assert session.files.take_changed() == {"kept/in.csv": b"a,b\n", "new": b"n"}
    assert session.files.take_changed() == {}


def test_tool_reaches_the_files_while_the_feed_is_paused(session):
    def shout(name):
        session.files[name] = session.files[name].upper()

    code = "f = open('word', 'w')\nf.write('a'), f.write('b')\nshout('word')\nopen('word').read()"
    assert session.feed_run(code, external_lookup={"shout": shout}) == "AB"


def test_dump_brings_its_workspace(checkout, session):
    paused = session.feed_start("f = open('log', 'w')\nf.write('1')\nask()\nf.write('2')\nos.environ['REGION']")
    restored = checkout()
    assert restored.load_snapshot(paused.dump()).resume({"return_value": None}).output == "north"
    again = checkout(Workspace({"other": b""}))
    again.load_session(restored.dump())
    assert (again.files.take_changed(), "other" in again.files) == ({"log": b"12"}, False)


def test_dump_without_a_workspace_gets_the_one_of_its_checkout(checkout):
    restored = checkout(Workspace({"f": "given"}))
    restored.load_session(checkout().dump())
    assert restored.feed_run("open('f').read()") == "given"


def test_files_count_towards_max_memory(checkout):
    session = checkout(Workspace(), limits={"max_memory": 8_000_000})
    session.feed_run(PRELUDE)
    for code in "for n in range(100): Path(str(n)).write_bytes(bytes(500_000))", "os.truncate('0', 10**12)":
        with pytest.raises(MontyRuntimeError, match="MemoryError"):
            session.feed_run(code)
    with pytest.raises(MemoryError):
        session.files["more"] = bytes(4_000_000)
    assert session.feed_run("shutil.disk_usage('.').free") < 1_500_000
    session.files.clear()
    assert session.feed_run("len(bytes(4_000_000))") == 4_000_000
    with pytest.raises(MemoryError):
        checkout(Workspace({"large": bytes(2_000_000)}), limits={"max_memory": 1_000_000})


def test_mounts_and_the_handler_come_first(session, mount):
    def handler(*, name, args, **_):
        return "handled" if name == "Path.read_text" and args[0].name == "virtual" else montane.NOT_HANDLED

    code = """
shutil.move('notes.txt', '/data/moved')
with open('own', 'w+') as f:
    f.write('abc'), f.seek(1), f.write('B')
Path('/data/moved').read_text(), Path('virtual').read_text(), open('own').read(), os.getenv('REGION'), os.listdir('/')
"""
    expected = "é", "handled", "aBc", "north", ["data", "tmp", "workspace"]
    assert session.feed_run(code, mount=mount(), os=handler) == expected
    assert session.feed_run("os.listdir('/')") == ["tmp", "workspace"]


def test_mount_of_a_loaded_snapshot_comes_first(checkout, session, mount):
    paused = session.feed_start("ask()\nPath('/data/mounted.txt').read_text()")
    step = checkout().load_snapshot(paused.dump(), mount=mount()).resume({"return_value": None})
    assert step.resume_auto().output == "from the host"


def test_scans_enter_a_mount_inside_the_workspace(session, mount):
    code = "sorted(map(str, Path().rglob('*.txt'))), [(path, names) for path, _, names in os.walk('in')]"
    expected = ["in/put/mounted.txt", "notes.txt"], [("in", []), ("in/put", ["mounted.txt"])]
    assert session.feed_run(code, mount=mount("/workspace/in/put")) == expected


def test_imports_follow_sys_path_across_mounts_and_the_workspace(session, mount, tmp_path):
    for name in "first", "second":
        session.files[f"{name}.py"] = "origin = 'workspace'"
        (tmp_path / f"{name}.py").write_text("origin = 'mount'")
    code = "import sys\nsys.path.append('/data')\nimport first\nsys.path.reverse()\nimport second\nfirst.origin, second.origin"
    assert session.feed_run(code, mount=mount()) == ("workspace", "mount")


@pytest.mark.parametrize("options, expected", [({"cwd": "/elsewhere"}, "/elsewhere"), ({}, "/data")])
def test_cwd_or_a_mount_moves_the_working_directory(checkout, mount, options, expected):
    code = "import os\nopen('f', 'w').close()\nos.getcwd()"
    assert checkout(Workspace()).feed_run(code, mount=mount(), **options) == expected


@pytest.mark.parametrize("name", ["report", "out/report"])
def test_file_that_went_with_an_overlay_says_so(checkout, mount, name):
    session, code = checkout(), f"import os\nos.mkdir('out')\nopen({name!r}, 'w').close()"
    session.feed_run(code, mount=mount())
    with pytest.raises(MontyRuntimeError, match="FileNotFoundError.*earlier feed.*workspace"):
        session.feed_run(f"open({name!r})", mount=mount())
    with pytest.raises(MontyRuntimeError, match="No such file or directory: 'never'"):
        session.feed_run("open('never')", mount=mount())


def test_kept_overlays_last_across_feeds_and_dumps(checkout, mount, tmp_path):
    session = checkout(Workspace(keep_overlays=True))
    session.feed_run("import os\nopen('new', 'w').write('kept')\nos.remove('mounted.txt')", mount=mount())
    session.feed_run("'a feed without the mount'")
    restored = checkout()
    restored.load_session(session.dump())
    for each in session, restored, restored:
        assert each.feed_run("os.listdir(), open('new').read()", mount=mount()) == (["new"], "kept")
    assert [path.name for path in tmp_path.iterdir()] == ["mounted.txt"]


def test_seed_and_frozen_clock_make_a_workspace_repeatable(checkout):
    from datetime import UTC, datetime

    policy = {"random_start": {"seed": 1}, "datetime": datetime(2020, 1, 1, tzinfo=UTC)}
    code = PRELUDE + "os.urandom(8), os.stat(tempfile.mkdtemp()).st_mtime"
    first, second = (checkout(Workspace(), os_policy=policy).feed_run(code) for _ in range(2))
    assert first == second and first[1] == 1577836800


def test_async_session_has_the_same_files():
    async def main():
        async with montane.AsyncMonty() as pool, pool.checkout(workspace=Workspace({"in": "1"})) as session:
            await session.feed_run("open('out', 'w').write(open('in').read() * 2)")
            return session.files.take_changed()

    assert asyncio.run(main()) == {"out": b"11"}


def test_remote_session_has_the_same_files(serve):
    async def body(session):
        session.files["more"] = bytes(5_000_000)
        await session.feed_run("open('out', 'w').write(open('in').read() + str(len(open('more').read())))")
        return session.files.take_changed(), len(session.files["more"])

    options = {"workspace": Workspace({"in": "size "})}
    assert in_session(serve().url, body, options) == ({"out": b"size 5000000"}, 5_000_000)
