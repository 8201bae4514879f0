"""Bundles, made from wheels that are written here."""

import asyncio
import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import montane
import pytest
from servers import linux_only, serve

MONTANE = Path(montane.__file__).with_name("montane")

SHOP = {
    "shop/__init__.py": """\
'''Sells things.'''
import random
from .prices import PRICES
try:
    import not_installed
except ImportError:
    pass
TOKEN, seen = random.random(), []

def total(items, tax):
    '''Adds them up. BODY-OF-TOTAL'''
    def each():
        for item in items:
            yield PRICES[item] + tax(item)
    return sum(each())
""",
    "shop/prices.py": b"\xef\xbb\xbfPRICES = {'tea': 3, 'jam': 4}\r\ndef fail():\r\n    return PRICES['caf\xc3\xa9']\r\n",
    "shop/data/motto.txt": "fresh daily\n",
    "shop/old.py": "print 'hello'\n",
    "shop-1.0.data/purelib/shop_extra.py": "WHERE = 'purelib'\n",
    "shop-1.0.data/scripts/run": "",
}


def wheel(folder, name, files, version="1.0", requires=""):
    info = f"{name}-{version}.dist-info"
    path = folder / f"{name}-{version}-py3-none-any.whl"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires and f'Requires-Dist: {requires}'}\n"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{info}/METADATA", metadata)
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        for file, content in files.items():
            archive.writestr(file, content)
    return path


def command(*arguments):
    environment = {**os.environ, "PYTHON": sys.executable}
    return subprocess.run([MONTANE, *arguments], capture_output=True, text=True, env=environment, check=False)


def bundle(folder, *requirements):
    return command("bundle", folder / "out.bundle", "--no-index", "--find-links", folder, *requirements)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    wheel(folder, "shop", SHOP, requires="till")
    fallback = "try:\n    from ._fast import KIND\nexcept ImportError:\n    KIND = 'python'\n"
    wheel(
        folder,
        "till",
        {
            "till/__init__.py": fallback,
            "till/_fast.cpython-314-x86_64-linux-gnu.so": "ELF",
            "cash.libs/libz.so.1": "ELF",
        },
    )
    made = bundle(folder, "shop")
    assert made.returncode == 0 and "[2/2] Compiling till" in made.stderr, made.stderr
    return folder / "out.bundle"


@pytest.fixture
def session(shop):
    with montane.Monty(packages=[shop]) as pool, pool.checkout() as session:
        yield session


def test_packages_and_their_requirements_import(session):
    code = "import shop, shop_extra, till\nshop.total(['tea', 'jam'], len), shop.__doc__, shop_extra.WHERE, till.KIND"
    assert session.feed_run(code) == (13, "Sells things.", "purelib", "python")


def test_only_the_programs_own_import_reaches_the_host(session):
    step = session.feed_start("import shop.prices")
    assert step.args[0] == "shop"
    assert isinstance(step.resume_auto(), montane.MontyComplete)


def test_working_directory_comes_before_bundles(session, tmp_path):
    (tmp_path / "shop.py").write_text("MINE = True")
    assert session.feed_run("import shop\nshop.MINE", mount=montane.MountDir(host_path=tmp_path, virtual_path="/app"))


def test_files_can_be_read_and_not_changed(session):
    session.feed_run("import os, pathlib, shop\nroot = pathlib.Path(shop.__file__).parent")
    assert session.feed_run("open(root / 'data/motto.txt').read()") == "fresh daily\n"
    assert session.feed_run("sorted(os.listdir(root))") == ["__init__.py", "data", "old.py", "prices.py"]
    assert session.feed_run("[path.name for path in root.parent.rglob('*.txt')]") == ["motto.txt"]
    with pytest.raises(montane.MontyRuntimeError, match="Read-only"):
        session.feed_run("(root / 'data/motto.txt').write_text('')")


def test_tracebacks_and_inspect_have_the_source(session):
    with pytest.raises(montane.MontyRuntimeError) as caught:
        session.feed_run("import shop\nshop.prices.fail()")
    assert "return PRICES['café']" in caught.value.display()
    assert session.feed_run("import inspect\ninspect.getsource(shop.total)").startswith("def total(items, tax):")
    with pytest.raises(montane.MontyError, match="print"):
        session.feed_run("import shop.old")


def test_replaced_code_keeps_the_functions_inside(session):
    code = "import shop\nshop.total.__code__ = shop.total.__code__.replace(co_name='sum')\nshop.total(['tea'], len)"
    assert session.feed_run(code) == 6


def paused_inside_shop(session):
    session.feed_run("import shop")
    return session.feed_start("shop.total(['tea', 'jam'], lambda item: tax(item))").dump()


def test_dump_holds_no_code_of_a_package_and_finishes_elsewhere(session, shop):
    saved = paused_inside_shop(session)
    assert b"BODY-OF-TOTAL" not in saved
    with montane.Monty(packages=[shop]) as pool, pool.checkout() as other:
        assert other.load_snapshot(saved).resume({"return_value": 10}).resume({"return_value": 20}).output == 37


def test_dump_names_the_wheel_that_is_missing_or_different(session, tmp_path):
    saved = paused_inside_shop(session)
    wheel(tmp_path, "shop", SHOP, version="2.0")
    bundle(tmp_path, "shop")
    for packages, problem in [([], "not among"), ([tmp_path / "out.bundle"], "shop==2.0")]:
        refusal = pytest.raises(montane.MontyRuntimeError, match=f"{problem}.*montane bundle OUT shop==1.0")
        with montane.Monty(packages=packages) as pool, pool.checkout() as other, refusal:
            other.load_snapshot(saved)


def test_large_dump_with_a_package_is_compressed_and_still_checked(session, shop):
    session.feed_run("import shop\nwords = [f'word {n % 7}' for n in range(50_000)]")
    saved = session.dump()
    assert len(saved) < 200_000
    with montane.Monty(packages=[shop]) as pool, pool.checkout() as other:
        for damaged in saved[:-9], saved[:500] + bytes([saved[500] ^ 4]) + saved[501:]:
            with pytest.raises(montane.MontyRuntimeError, match="damaged"):
                other.load_session(damaged)
        other.load_session(saved)
        assert other.feed_run("len(words), shop.total(['tea'], len)") == (50_000, 6)


def test_instructions_name_the_packages(shop):
    with montane.Monty(packages=[shop]) as pool, montane.Sandbox(pool=pool) as sandbox:
        assert "shop, shop_extra, till" in sandbox.instructions()


def test_type_checker_knows_which_packages_there_are(shop):
    with montane.Monty(packages=[shop]) as pool, pool.checkout(type_check=True) as session:
        assert session.feed_run("from shop.prices import PRICES\nimport shop\nshop.total(PRICES, len) + 1") == 14
        with pytest.raises(montane.MontyTypingError, match="bakery"):
            session.feed_run("import bakery")


def test_command_line_takes_packages(shop):
    assert command("--packages", shop, "-c", "import till; print(till.KIND)").stdout == "python\n"


@linux_only
def test_server_takes_packages(shop, serve):
    async def main():
        async with montane.AsyncMontyRemote(serve("--packages", shop).url) as pool, pool.checkout() as session:
            return await session.feed_run("import till\ntill.KIND")

    assert asyncio.run(main()) == "python"


def test_absent_standard_package_says_how_to_get_it():
    assert "montane bundle --standard" in command("--no-packages", "-c", "import yaml").stderr


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data.replace(b"daily", b"dairy"), bytes.lower])
def test_damaged_bundle_is_refused(shop, tmp_path, damage):
    (tmp_path / "bad").write_bytes(damage(shop.read_bytes()))
    with pytest.raises(montane.MontyConfigurationError, match="damaged"), montane.Monty(packages=[tmp_path / "bad"]):
        pass
    assert "damaged" in command("--packages", tmp_path / "bad", "-c", "pass").stderr


def test_standard_bundle_of_other_wheels_is_refused(shop, tmp_path):
    binary = shutil.copy(MONTANE, tmp_path)
    shutil.copy(shop, tmp_path / "standard.bundle")
    with montane.Monty(binary_path=binary) as pool, pool.checkout() as session:
        assert session.feed_run("import json\n1") == 1
        with pytest.raises(montane.MontyRuntimeError, match="shop==1.0 whose hash differs from the lock"):
            session.feed_run("import shop")


def test_wheel_whose_hash_differs_from_the_requirement_is_refused(tmp_path):
    digest = hashlib.sha256(wheel(tmp_path, "shop", SHOP).read_bytes()).hexdigest()
    (tmp_path / "lock.txt").write_text(f"shop==1.0 --hash=sha256:{digest[::-1]}")
    assert "HASHES" in bundle(tmp_path, "-r", tmp_path / "lock.txt").stderr
    assert not (tmp_path / "out.bundle").exists()


@pytest.mark.parametrize(
    "files",
    [
        {"quick/__init__.py": "from ._core import run", "quick/_core.abi3.so": ""},
        {"quick/__init__.py": "", "quick/image.py": "from . import _core", "quick/_core.abi3.so": ""},
        {"quick.abi3.so": ""},
    ],
)
def test_wheel_that_needs_a_c_extension_is_refused_by_name(tmp_path, files):
    made = bundle(tmp_path, wheel(tmp_path, "quick", files))
    assert made.returncode != 0 and "quick==1.0 needs the C extension quick" in made.stderr
    assert not (tmp_path / "out.bundle").exists()


def test_another_version_of_numpy_is_refused_with_the_one_that_works(tmp_path):
    made = bundle(tmp_path, wheel(tmp_path, "numpy", {"numpy/__init__.py": ""}))
    assert made.returncode != 0 and "numpy==1.0 cannot run" in made.stderr and "use numpy==2.6.0" in made.stderr


def test_preloaded_sessions_share_nothing(shop):
    code = (
        "import sys\nshop = sys.modules['shop']\nshop.seen.append(1)\nshop.TOKEN, shop.random.random(), len(shop.seen)"
    )
    results = []
    with montane.Monty(packages=[shop], preload=["shop"], max_processes=1) as pool:
        for limit in range(50, 53):
            with pool.checkout(limits={"max_recursion_depth": limit}, script_name="job.py") as session:
                results.append(session.feed_run(code))
                assert session.feed_run("sys.getrecursionlimit(), sys.argv") == (limit, ["job.py"])
    tokens, draws, counts = zip(*results)
    assert (len({*tokens, *draws}), counts) == (6, (1, 1, 1))


def test_preloading_follows_the_policy_of_the_session(shop):
    tokens = set()
    with montane.Monty(packages=[shop], preload=["shop"], max_processes=1) as pool:
        for _ in range(2):
            with pool.checkout(os_policy={"random_start": {"seed": 7}}) as session:
                tokens.add(session.feed_run("import shop\nshop.TOKEN"))
    assert len(tokens) == 1


def test_module_that_cannot_be_preloaded_is_named():
    with pytest.raises(montane.MontyConfigurationError, match="preload 'absent'"), montane.Monty(preload=["absent"]):
        pass
