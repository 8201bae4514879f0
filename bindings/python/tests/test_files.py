"""Every kind of storage behaves as CPython does on a real directory."""

import time
from pathlib import Path

import montane
import pytest

SCRIPTS = Path(__file__).parents[3] / "tests" / "scripts" / "files"


class BasicTableOnly(montane.OSAccess):
    """Declines the two optional calls, which the sandbox must then build from the others."""

    path_write_bytes_at = montane.AbstractOS.path_write_bytes_at
    path_create_exclusive = montane.AbstractOS.path_create_exclusive


@pytest.fixture
def session(request):
    in_a_workspace = "storage" in request.fixturenames and request.node.callspec.params["storage"] is montane.Workspace
    options = {"limits": {"max_suspensions": 10**6}, "workspace": montane.Workspace() if in_a_workspace else None}
    with montane.Monty(max_processes=1) as pool, pool.checkout(**options) as session:
        yield session


@pytest.fixture(params=["overlay", "read-write", montane.OSAccess, BasicTableOnly, montane.Workspace])
def storage(request, tmp_path):
    if isinstance(request.param, str):
        with montane.MountDir(host_path=tmp_path, virtual_path="/data", mode=request.param) as mount:
            yield {"mount": mount}
    elif request.param is montane.Workspace:
        yield {}
    else:
        yield {"os": request.param()}


@pytest.mark.parametrize("name", ["random_tree", "random_streams", "two_handles", "buffering"])
def test_seeded_operations_agree_with_cpython(session, storage, name):
    printed = montane.CollectString()
    session.feed_run((SCRIPTS / f"{name}.py").read_text("utf-8"), print_callback=printed, **storage)
    assert printed.output.split("\n") == (SCRIPTS / f"{name}.out").read_text("utf-8").split("\n")


def test_append_costs_the_same_however_long_the_file_is(session, storage):
    def seconds(size):
        code = f"f = open('log', 'w')\nf.write('x' * {size})\nfor _ in range(1000): f.write('line')"
        start = time.perf_counter()
        session.feed_run(code, **storage)
        return time.perf_counter() - start

    assert seconds(10_000_000) < 1 + 5 * seconds(1)


@pytest.mark.parametrize(
    "write",
    [
        "path.write_text('\\ud800')",
        "path.write_text('é', encoding='ascii')",
        "open(path, 'w', encoding='no-such')",
        "open(path, 'w', newline='x')",
        "open(path, 'a').write('ok \\ud800')",
    ],
)
def test_refused_write_leaves_the_file_as_it_was(session, storage, write):
    code = f"""
from pathlib import Path
path = Path('f')
path.write_text('kept')
try:
    {write}
except (ValueError, LookupError):
    content = path.read_text()
content
"""
    assert session.feed_run(code, **storage) == "kept"


def test_temporary_file_outlives_its_name(session, storage):
    code = "import os, tempfile\nf = tempfile.TemporaryFile('w+', dir='.')\nf.write('é')\nf.seek(0)\nf.read(), os.listdir()"
    assert session.feed_run(code, **storage) == ("é", [])


def test_bundled_modules_need_no_handler(session):
    code = (
        "import glob, mimetypes, os, uuid\nmimetypes.guess_type('a.png')[0], glob.glob('a'), os.path.expandvars('$A')"
    )
    assert session.feed_run(code + ", uuid.uuid4().version") == ("image/png", [], "$A", 4)


def test_environment_follows_the_feed_and_keeps_the_programs_changes(session):
    session.feed_run("import os\nos.environ['MINE'] = '1'", os=montane.OSAccess(environ={"FIRST": "a"}))
    second = montane.OSAccess(environ={"SECOND": "b"})
    assert session.feed_run("os.environ, os.getenv('MINE')", os=second) == ({"SECOND": "b", "MINE": "1"}, "1")


def test_file_larger_than_the_mounts_memory_streams(session, tmp_path):
    (tmp_path / "big").write_bytes(b"line\n" * 20_000)
    with montane.MountDir(host_path=tmp_path, virtual_path="/data", memory_usage_limit=20_000) as mount:
        assert session.feed_run("sum(map(len, open('big')))", mount=mount) == 100_000


@pytest.mark.parametrize("mode", ["overlay", "read-write"])
@pytest.mark.parametrize("create", ["open(name, 'w').close()", "open(name, 'x')", "Path(name).write_text('x')"])
def test_write_limit_bounds_new_files(session, tmp_path, mode, create):
    code = f"from pathlib import Path\nfor made in range(100):\n    name = str(made)\n    {create}"
    with montane.MountDir(host_path=tmp_path, virtual_path="/data", mode=mode, write_bytes_limit=3 * 4096) as mount:
        with pytest.raises(montane.MontyRuntimeError, match="allows 19 new files"):
            session.feed_run(code, mount=mount)
        assert session.feed_run("made") == 19


def test_removed_and_replaced_files_do_not_count_as_new(session, tmp_path):
    code = """
import os
for _ in range(40):
    open('scratch', 'w').close(), open('draft', 'w').close()
    os.remove('scratch'), os.replace('draft', 'final')
os.listdir()
"""
    with montane.MountDir(host_path=tmp_path, virtual_path="/data", mode="read-write", write_bytes_limit=0) as mount:
        assert session.feed_run(code, mount=mount) == ["final"]


def test_files_in_memory_leave_mounted_modules_importable(session, tmp_path):
    (tmp_path / "rates.py").write_text("VAT = 20")
    files = montane.OSAccess([montane.MemoryFile("/data/units.py", "KILO = 1000")])
    with montane.MountDir(host_path=tmp_path, virtual_path="/data") as mount:
        assert session.feed_run("import rates, units\nrates.VAT, units.KILO", mount=mount, os=files) == (20, 1000)


def test_dots_after_a_link_lead_to_the_parent_of_its_target(session, tmp_path):
    (tmp_path / "real/inner").mkdir(parents=True)
    (tmp_path / "real/name").write_text("beside the target")
    (tmp_path / "name").write_text("beside the link")
    (tmp_path / "link").symlink_to("real/inner")
    code = """
import os
found = open('link/../name').read(), os.path.realpath('link/..'), os.path.exists('missing/../name')
os.chdir('link/..')
*found, os.getcwd()
"""
    with montane.MountDir(host_path=tmp_path, virtual_path="/data", mode="read-only") as mount:
        assert session.feed_run(code, mount=mount) == ("beside the target", "/data/real", False, "/data/real")
