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
def session():
    with montane.Monty(max_processes=1) as pool, pool.checkout(limits={"max_suspensions": 10**6}) as session:
        yield session


@pytest.fixture(params=["overlay", "read-write", montane.OSAccess, BasicTableOnly])
def storage(request, tmp_path):
    if isinstance(request.param, str):
        with montane.MountDir(host_path=tmp_path, virtual_path="/data", mode=request.param) as mount:
            yield {"mount": mount}
    else:
        yield {"os": request.param()}


@pytest.mark.parametrize("name", ["random_tree", "random_streams"])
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
