"""`sqlite3`: across dumps, on files, and under the limits. The host's own `sqlite3` says what is right."""

import contextlib
import random
import shutil
import sqlite3
import textwrap
from pathlib import Path

import montane
import pytest
from fixtures import pool, session
from montane import MontyRuntimeError, Workspace

PRELUDE = """
import sqlite3
seen = []
def attempt(action, *args):
    try:
        result = action(*args)
        seen.append(result.fetchall() if isinstance(result, sqlite3.Cursor) else result)
    except sqlite3.Error as error:
        seen.append(f'{type(error).__name__}: {error}')
con = sqlite3.connect(path, isolation_level=None)
sql = lambda text, *parameters: attempt(con.execute, text, parameters)
con.execute('create table t(n integer primary key, word text unique)')
con.executemany('insert into t values (?, ?)', [(n, f'w{n}') for n in range(5)])
"""

SCENES = {
    "rollback": """
        sql('begin'); sql('delete from t where n > 1'); sql('create table u(x)'); pause()
        sql("insert into t values (9, 'nine')"); pause()
        sql('select * from t'); seen.append(con.in_transaction); con.rollback(); pause()
        sql('select * from t'); sql('select * from u')
    """,
    "commit": """
        sql('begin'); sql("update t set word = word || '!'"); pause()
        con.commit(); con.rollback(); pause(); sql('select * from t')
    """,
    "conflict that rolls back": """
        sql('begin'); sql('delete from t where n = 0'); pause()
        sql("insert or rollback into t values (7, 'w1')"); seen.append(con.in_transaction); sql('select * from t')
    """,
    "savepoints": """
        sql('savepoint a'); sql('delete from t where n = 0'); sql('savepoint b'); sql('delete from t where n = 1')
        sql('savepoint a'); sql('drop table t'); pause()
        sql('rollback to a'); sql('select n from t'); pause(); sql('release a'); sql('rollback to b'); pause()
        sql('select n from t'); sql('release a'); seen.append(con.in_transaction); pause(); sql('select n from t')
    """,
    "what SQLite does not serialise": """
        sql('pragma foreign_keys = on'); sql('pragma case_sensitive_like = on'); sql('pragma user_version = 4')
        sql('create temp table scratch(x references scratch(x) unique)'); sql("attach ':memory:' as other")
        sql('create table other.kept as select * from t'); sql("insert into t values (40, 'x'), (41, 'y')"); pause()
        sql('select last_insert_rowid(), changes(), total_changes()'); seen.append(con.total_changes)
        sql('insert into scratch values (null)'); sql("select 'a' like 'A'"); sql('pragma foreign_keys')
        sql('pragma user_version'); sql('select count(*) from other.kept')
    """,
    "cursor over rows that are written": """
        for n, word in con.execute('select * from t order by n'):
            con.execute('update t set word = upper(word) where n = ?', (n,)); pause(); seen.append(word)
    """,
    "endless cursor": """
        cursor = con.execute('with recursive c(n) as (select ? union all select n + 1 from c) select n from c', (3,))
        for _ in range(3):
            seen.append(cursor.fetchmany(30_000)[-1]); pause()
    """,
    "functions are not called twice": """
        class Sum:
            total = 0
            def step(self, n): self.total += n; seen.append('step')
            def inverse(self, n): self.total -= n
            def value(self): return self.total
            finalize = value
        con.create_function('note', 1, lambda n: seen.append(n) or n * 2)
        con.create_window_function('moving', 1, Sum)
        con.create_collation('backwards', lambda a, b: (a < b) - (a > b))
        for row in con.execute('select note(n), moving(n) over (order by word collate backwards rows 1 preceding) from t'):
            pause(); seen.append(row)
    """,
    "random order": """
        con.create_function('same', 1, lambda n: n)
        seen.append(sorted(pause() or row for row in con.execute('select same(n) from t order by random()')))
    """,
    "full-text search": """
        sql('create virtual table docs using fts5(body)'); sql('begin'); sql("insert into docs values ('red fox')"); pause()
        sql("insert into docs values ('red hen')"); sql("select body from docs('red') order by 1"); pause()
        con.rollback(); sql("select body from docs('red')")
    """,
    "blob": """
        sql('begin'); sql('create table b as select zeroblob(6) as data')
        with con.blobopen('b', 'data', 1) as blob:
            blob.write(b'abc'); pause(); blob.write(b'de'); pause(); seen.append(blob[:])
        con.commit(); sql('select data from b')
    """,
    "executemany and a row factory": """
        con.executemany('insert into t values (?, ?)', ((pause() or n, str(n)) for n in (20, 21)))
        con.row_factory = lambda cursor, row: pause() or (cursor.description[0][0], row)
        sql('select n from t where n > 3')
    """,
}

FILE_SCENES = {
    "locks and isolation": """
        other = sqlite3.connect(path, timeout=0)
        sql('begin'); sql('delete from t'); pause()
        attempt(other.execute, 'select count(*) from t'); attempt(other.execute, 'delete from t'); other.rollback(); pause()
        con.commit(); attempt(other.execute, 'select count(*) from t')
    """,
    "WAL mode lets a writer pass a reader": """
        sql('pragma journal_mode = wal'); pause(); sql('pragma journal_mode')
        reader = sqlite3.connect(path).execute('select n from t')
        sql('delete from t'); seen.append(reader.fetchall()); attempt(reader.execute, 'select n from t')
    """,
    "vacuum": """
        sql('create table big as select zeroblob(100000)'); sql('drop table big'); sql('vacuum'); pause()
        import os; seen.append(os.path.getsize(path)); sql('pragma integrity_check')
    """,
}


def on_cpython(code, path):
    names = {"path": str(path), "pause": lambda: None}
    exec(code, names)  # noqa: S102
    names["con"].close()
    return names["seen"]


@contextlib.contextmanager
def mounted(folder, mode="read-write", **options):
    with montane.MountDir(host_path=folder, virtual_path="/data", mode=mode, **options) as mount:
        yield {"mount": mount}


def moving(pool, code, path, **feed):
    """Runs `code`, and moves it to a new session at each `pause()`."""
    with contextlib.ExitStack() as stack:
        current = stack.enter_context(pool.checkout(workspace=Workspace()))
        progress = current.feed_start(code + "\nseen", inputs={"path": path}, **feed)
        while not isinstance(progress, montane.MontyComplete):
            if progress.is_os_function:
                progress = progress.resume_auto()
                continue
            dump = progress.dump()
            stack.close()
            progress = stack.enter_context(pool.checkout()).load_snapshot(dump, **feed).resume({"return_value": None})
        return progress.output


PLACES = [":memory:", "/workspace/t.db", "/data/t.db"]
CASES = [(name, path) for name in SCENES for path in PLACES] + [
    (name, path) for name in FILE_SCENES for path in PLACES[1:]
]


@pytest.mark.parametrize(("name", "path"), CASES)
def test_program_goes_on_after_a_dump(pool, tmp_path, name, path):
    code = PRELUDE + textwrap.dedent((SCENES | FILE_SCENES)[name])
    with mounted(tmp_path) as feed:
        assert moving(pool, code, path, **feed) == on_cpython(code, tmp_path / "expected.db")
    if path.startswith("/data"):
        assert rows_of(tmp_path / "t.db") == rows_of(tmp_path / "expected.db")


def rows_of(path):
    with contextlib.closing(sqlite3.connect(path)) as con:
        assert con.execute("pragma integrity_check").fetchall() == [("ok",)]
        return con.execute("select * from t").fetchall()


@pytest.mark.parametrize("path", PLACES)
@pytest.mark.parametrize("seed", range(3))
def test_random_transactions_with_dumps(pool, tmp_path, seed, path):
    chance = random.Random(seed)
    statements = ["begin", "commit", "rollback", "select n, length(word) from t", "select name from sqlite_master"]
    statements += ["savepoint s{0}", "rollback to s{0}", "insert into t values ({1}, printf('%.{1}00c', 'x'))"] * 3
    statements += ["release s{0}", "delete from t where n % 3 = {0}", "create table u{1}(x)"]
    step = lambda: f"sql({chance.choice(statements).format(chance.randrange(3), chance.randrange(90))!r})"
    code = PRELUDE + "\n".join("pause()" if chance.random() < 0.15 else step() for _ in range(150))
    with mounted(tmp_path) as feed:
        assert moving(pool, code, path, **feed) == on_cpython(code, tmp_path / "expected.db")


def test_dump_is_refused_while_a_deferred_key_is_violated(session):
    session.feed_run("""
import sqlite3
con = sqlite3.connect(':memory:')
con.executescript('''pragma foreign_keys = on; create table p(id integer primary key);
    create table c(p references p deferrable initially deferred); begin; insert into c values (1)''')
""")
    with pytest.raises(Exception, match="deferred foreign key"):
        session.dump()
    session.feed_run("con.execute('insert into p values (1)')\nNone")
    session.dump()
    assert session.feed_run("con.commit()\ncon.execute('select * from c').fetchall()") == [(1,)]


def test_our_functions_agree_with_sqlites(session):
    texts = ["''", "'aéaab'", "'a'", "'ab'", "'éb'", "null", "12.5", "x'6162'"]
    calls = [f"{name}({a}, {b})" for name in ("instr", "trim", "ltrim", "rtrim") for a in texts for b in texts]
    calls += [f"cast(replace({a}, {b}, {c}) as text)" for a in texts for b in texts for c in texts[:3] + ["null"]]
    calls += [f"{name}({x})" for name in ("ceil", "ln", "sqrt", "trunc") for x in (0, -1.5, 100, "'4'", "'x'")]
    calls += ["log(1)", "log(2, 8)", "log(1, 8)", "mod(7, 2)", "pow(2, 10)", "pi()"]
    code = f"import sqlite3\ncon = sqlite3.connect(':memory:')\nseen = con.execute({'select ' + ', '.join(calls)!r}).fetchone()"
    assert repr(session.feed_run(code + "\nseen")) == repr(on_cpython(code, ""))


@pytest.fixture
def database(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "t.db")) as con, con:
        con.execute("create table t(n, word)")
        con.executemany("insert into t values (?, ?)", [(n, f"w{n}" * 20) for n in range(2000)])
    return tmp_path / "t.db"


CONNECT = "import sqlite3\ncon = sqlite3.connect('/data/t.db')\n"
COUNT = "con.execute('select count(*) from t').fetchone()[0]"


@pytest.mark.parametrize("allowed", [0, 100_000, 200_000, 300_000, 450_000])
def test_failed_write_leaves_the_file_whole(session, database, allowed):
    before = rows_of(database)
    write = "with con: con.execute('update t set n = -n'); con.execute('insert into t select * from t')"
    with mounted(database.parent, write_bytes_limit=allowed) as feed:
        with pytest.raises(MontyRuntimeError, match="disk I/O error"):
            session.feed_run(CONNECT + write, **feed)
        assert session.feed_run("con.execute('select * from t').fetchall()", **feed) == before
    assert rows_of(database) == before


def test_read_only_mount(session, database):
    with mounted(database.parent, "read-only") as feed:
        assert session.feed_run(CONNECT + COUNT, **feed) == 2000
        with pytest.raises(MontyRuntimeError, match="attempt to write a readonly database"):
            session.feed_run("con.execute('delete from t')", **feed)


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_host_writes_between_feeds_are_seen(session, database, mode):
    with mounted(database.parent) as feed, contextlib.closing(sqlite3.connect(database, isolation_level=None)) as host:
        host.execute(f"pragma journal_mode = {mode}")
        assert session.feed_run(CONNECT + COUNT, **feed) == 2000
        for left in 1000, 10:
            host.execute("delete from t where n >= ?", (left,))
            assert session.feed_run(COUNT, **feed) == left


def test_commit_that_another_program_left_unfinished_is_undone(session, database, tmp_path):
    with contextlib.closing(sqlite3.connect(database)) as host:
        host.execute("pragma cache_size = 2")
        host.execute("update t set word = 'lost'")
        crashed = Path(shutil.copytree(tmp_path, tmp_path / "crashed"))
    with mounted(crashed) as feed:
        session.feed_run(CONNECT + "with con: con.execute('delete from t where n > 9')", **feed)
    assert not (crashed / "t.db-journal").exists()
    assert rows_of(crashed / "t.db") == rows_of(database)[:10]


def test_handler_holds_a_database(session):
    access = montane.OSAccess([montane.MemoryFile("/data/note.txt", "")])
    session.feed_run(
        CONNECT + "con.executescript('create table t(n); insert into t values (1)')\ncon.close()", os=access
    )
    assert session.feed_run(CONNECT + COUNT, os=access) == 1


@pytest.mark.parametrize("offset", [0, 100, 4096, 8192])
def test_damaged_database_raises(session, database, offset):
    with database.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xee" * 64)
    code = CONNECT + "try: con.execute('select * from t').fetchall()\nexcept sqlite3.DatabaseError: caught = 1\ncaught"
    with mounted(database.parent) as feed:
        assert session.feed_run(code, **feed) == 1


@pytest.mark.parametrize(
    "code",
    [
        "sqlite3.connect(path)",
        "sqlite3.connect(f'file:{path}?vfs=unix', uri=True)",
        "con.execute('attach ? as other', (f'file:{path}?vfs=unix',))",
        "con.execute('vacuum into ?', (path,))",
        "con.enable_load_extension(True)",
        "con.execute('select load_extension(?)', (path,))",
        "con.execute('select fts3_tokenizer(?, ?)', ('mine', bytes(8)))",
    ],
)
def test_sql_reaches_nothing_of_the_host(session, tmp_path, code):
    with pytest.raises(MontyRuntimeError, match=r"OperationalError|NotSupportedError"):
        session.feed_run(
            f"import sqlite3\ncon = sqlite3.connect('')\n{code}", inputs={"path": str(tmp_path / "made.db")}
        )
    assert list(tmp_path.iterdir()) == []


def test_clock_and_zone_are_the_sandboxes(pool):
    from datetime import UTC, datetime

    policy = {"datetime": datetime(2020, 1, 2, 3, tzinfo=UTC), "timezone": "Asia/Tokyo"}
    code = "import sqlite3\nsqlite3.connect('').execute(\"select datetime(), time('now', 'localtime')\").fetchone()"
    with pool.checkout(os_policy=policy) as frozen:
        assert frozen.feed_run(code) == ("2020-01-02 03:00:00", "12:00:00")


ENDLESS = "with recursive c(n) as (select 1 union all select n + 1 from c)"
LONG = "printf('%.*c', 2000000, 'a')"


@pytest.mark.parametrize(
    ("statement", "ending"),
    [
        (f"{ENDLESS} select count(*) from c", "TimeoutError"),
        (f"{ENDLESS} select sum(length(v || n)) from c, (select {LONG} as v)", "TimeoutError"),
        (
            f"{ENDLESS} select sum(instr(v || n, substr(v, 1000000) || 'b')) from c, (select {LONG} as v)",
            "TimeoutError",
        ),
        (f"select {LONG} like '%' || printf('%.*c', 40000, 'a') || 'b'", "pattern too complex"),
        (f"create table t as {ENDLESS} select zeroblob(100000) from c", "MemoryError"),
        (f"{ENDLESS} select zeroblob(100000) || n from c order by -n", "MemoryError"),
        ("select length(randomblob(500000000))", "MemoryError"),
    ],
)
def test_sql_obeys_the_limits(pool, statement, ending):
    limits = {"max_memory": 24 << 20} | ({"max_feed_duration_secs": 0.3} if ending == "TimeoutError" else {})
    with pool.checkout(limits=limits) as limited:
        limited.feed_run("import sqlite3\ncon = sqlite3.connect(':memory:')")
        with pytest.raises(MontyRuntimeError, match=ending):
            limited.feed_run(f"con.execute({statement!r}).fetchall()")
        assert limited.feed_run("con.execute('select 1').fetchone()") == (1,)


def test_callbacks_cannot_free_what_is_running(session):
    code = """
import gc, sqlite3
con = sqlite3.connect(':memory:')
spare, outcomes = [], set()
def meddle(*args):
    spare.clear(); gc.collect()
    for action in con.close, cursor.close, cursor.fetchall, lambda: con.__init__(':memory:'), lambda: con.deserialize(b''):
        try: action()
        except sqlite3.Error: outcomes.add('refused')
        else: outcomes.add('allowed')
    return 0
con.create_function('meddle', 1, meddle)
con.create_collation('meddle', meddle)
cursor = con.cursor()
for install in con.set_authorizer, con.set_trace_callback, lambda hook: con.set_progress_handler(hook, 5):
    spare = [con.execute('values (1), (2)')]
    install(meddle)
    cursor.execute("select meddle(column1) from (values ('a'), ('b')) order by column1 collate meddle").fetchall()
    install(None)
outcomes
"""
    assert session.feed_run(code) == {"refused"}


def test_threads_wait_for_each_others_locks(pool):
    code = """
import sqlite3, time
from concurrent.futures import ThreadPoolExecutor
con = sqlite3.connect('t.db')
con.execute('create table t(n)')
def work(n):
    with sqlite3.connect('t.db') as own:
        [own.execute, own.executescript, lambda sql: own.executemany(sql, [()])][n % 3](f'insert into t values ({n})')
        time.sleep(0.01)
with ThreadPoolExecutor(6) as threads:
    list(threads.map(work, range(6)))
    refusal = threads.submit(con.execute, 'select 1').exception()
con.execute('select sum(n) from t').fetchone(), type(refusal).__name__
"""
    with pool.checkout(workspace=Workspace()) as threaded:
        assert threaded.feed_run(code) == ((15,), "ProgrammingError")


def test_row_reaches_the_host_as_data(session):
    session.feed_run("import sqlite3\ncon = sqlite3.connect(':memory:')\ncon.row_factory = sqlite3.Row")
    assert session.feed_run("con.execute('select 1 as a, 2 as b').fetchall()") == [{"a": 1, "b": 2}]
    assert session.feed_run("con.execute('select 1 as a, 2 as a').fetchone()") == [1, 2]


def test_a_dump_gives_no_lock_to_a_transaction_that_had_none(pool):
    with pool.checkout(workspace=montane.Workspace()) as session:
        session.feed_run("import sqlite3\nidle, busy = (sqlite3.connect('a.db', timeout=0) for _ in 'ab')")
        session.feed_run("busy.execute('create table t(n)')\nidle.execute('begin')\nNone")
        session.dump()
        session.feed_run("idle.execute('select 1').fetchall()\nbusy.execute('insert into t values (1)')\nbusy.commit()")
        assert session.feed_run("idle.execute('select n from t').fetchall()") == [(1,)]
