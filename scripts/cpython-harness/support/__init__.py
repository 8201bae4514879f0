"""What CPython's tests expect of `test.support`, for a sandbox that is not CPython."""

import contextlib
import functools
import gc
import importlib
import io
import os
import sys
import time
import types
import unittest
from collections.abc import Callable, Generator, Iterator
from typing import Any

verbose = 0
MAX_Py_ssize_t = sys.maxsize
NHASHBITS = 64
SHORT_TIMEOUT = 30.0
LOOPBACK_TIMEOUT = 10.0
_1M, _1G, _2G, _4G = 1 << 20, 1 << 30, 1 << 31, 1 << 32
REPO_ROOT = "/cpython"
TEST_HOME_DIR = "/cpython/test"
HAVE_PY_DOCSTRINGS = MISSING_C_DOCSTRINGS = True
MS_WINDOWS = Py_DEBUG = Py_GIL_DISABLED = HAVE_DOCSTRINGS = False
is_android = is_apple = is_apple_mobile = is_emscripten = is_s390x = is_wasi = is_wasm32 = False
SuppressCrashReport = contextlib.nullcontext


class TestFailed(Exception):
    pass


def _unchanged(test: Any) -> Any:
    return test


def _applies(*args: object, **kwargs: object) -> Callable[[Any], Any]:
    return _unchanged


def _never(*args: object, **kwargs: object) -> bool:
    return False


def _skips(reason: str) -> Callable[..., Any]:
    def decorator(*args: object, module: bool = False, **kwargs: object) -> Any:
        if module:
            raise unittest.SkipTest(reason)
        return unittest.skip(reason)

    return decorator


def _skip_now(reason: str) -> Callable[..., Any]:
    def skip(*args: object, **kwargs: object) -> None:
        raise unittest.SkipTest(reason)

    return skip


_DETAIL = "a detail of CPython"
cpython_only = refcount_test = nomemtest = requires_specialization = unittest.skip(_DETAIL)
requires_docstrings = unittest.skip("needs the docstrings of builtins, which CPython may leave out too")
bigaddrspacetest = unittest.skip("needs a 32-bit address space")
requires_subprocess = requires_fork = _skips("needs processes")
# Whole modules ask for sockets on behalf of asyncio's loop, which here has none.
requires_working_socket = lambda *, module=False: None if module else unittest.skip("needs sockets")
check_sizeof = calcobjsize = calcvobjsize = inject_memory_error_cm = _skip_now(_DETAIL)
run_in_subinterp = run_in_subinterp_with_config = _skip_now(_DETAIL)
wait_process = _skip_now("needs processes")
setswitchinterval = sys.setswitchinterval
requires_gil_enabled = _applies
reap_children = _never
has_fork_support = HAVE_ASAN_FORK_BUG = False
LONG_TIMEOUT = 300.0


def sleeping_retry(timeout: float, err_msg: str = "", /, *, error: bool = True, **delays: float) -> Iterator[None]:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        yield
        time.sleep(0.01)
    assert not error, f"timeout: {err_msg}"


def _requires_module(name: str) -> Callable[..., Any]:
    def decorator(reason: str = "") -> Any:
        try:
            is_real = hasattr(importlib.import_module(name), "__all__")
        except ImportError:
            is_real = False
        return unittest.skipUnless(is_real, f"CPython runs it only where it has {name}")

    return decorator


requires_zlib = _applies
requires_bz2, requires_lzma, requires_zstd = map(_requires_module, ("bz2", "lzma", "compression.zstd"))
requires_non_root_user = unittest.skip("CPython runs it only for a user other than root")
requires_IEEE_754 = no_tracing = skip_if_pgo_task = skip_on_s390x = skip_if_unlimited_stack_size = _unchanged
force_not_colorized = force_not_colorized_test_class = _unchanged
skip_if_buggy_ucrt_strfptime = _unchanged
requires_mac_ver = skip_emscripten_stack_overflow = skip_wasi_stack_overflow = skip_if_huge_c_stack = _applies
skip_if_sanitizer = thread_unsafe = run_with_limited_c_stack = darwin_malloc_err_warning = _applies
check_sanitizer = linked_to_musl = is_resource_enabled = _never


def force_colorized(test: Any) -> Any:
    return unittest.skip("needs a terminal")(test)


def requires_resource(resource: str) -> Any:
    return unittest.skip(f"CPython runs it only with the resource {resource!r}")


def check_impl_detail(**guards: bool) -> bool:
    """The guards name other implementations, all with the same truth."""
    return bool(guards) and not any(guards.values())


def impl_detail(msg: str | None = None, **guards: bool) -> Any:
    return unittest.skipUnless(check_impl_detail(**guards), msg or _DETAIL)


def bigmemtest(size: int, memuse: float, dry_run: bool = True) -> Any:
    """As in CPython without `-M`: the test runs on a small size, if it can."""

    def decorator(test: Any) -> Any:
        return functools.wraps(test)(lambda self: test(self, 5147))

    return decorator if dry_run else unittest.skip("CPython runs it only when given the memory")


def run_with_locale(category: str, *locales: str) -> Any:
    return _unchanged if "" in locales else unittest.skip("CPython runs it only where the locale is installed")


run_with_locales = run_with_locale


def run_with_tz(zone: str) -> Any:
    return unittest.skip("CPython runs it only where a process can change its time zone")


def subTests(arg_names: Any, arg_values: Any, /) -> Any:
    names = arg_names.replace(",", " ").split() if isinstance(arg_names, str) else arg_names
    rows = [(value,) if len(names) == 1 and isinstance(arg_names, str) else value for value in arg_values]

    def decorator(test: Any) -> Any:
        @functools.wraps(test)
        def each(self: unittest.TestCase, /, **outer: Any) -> None:
            for row in rows:
                with self.subTest(**dict(zip(names, row))):
                    test(self, **outer, **dict(zip(names, row)))

        return each

    return decorator


def gc_collect() -> None:
    for _ in range(3):
        gc.collect()


def exceeds_recursion_limit() -> int:
    return 150_000


@contextlib.contextmanager
def _setting(get: Callable[[], Any], put: Callable[[Any], object], value: object) -> Iterator[Any]:
    before = get()
    put(value)
    try:
        yield before
    finally:
        put(before)


def disable_gc() -> Any:
    return _setting(gc.isenabled, lambda on: gc.enable() if on else gc.disable(), False)


def adjust_int_max_str_digits(digits: int) -> Any:
    return _setting(sys.get_int_max_str_digits, sys.set_int_max_str_digits, digits)


def set_recursion_limit(limit: int) -> Any:
    return _setting(sys.getrecursionlimit, sys.setrecursionlimit, limit)


def get_recursion_depth() -> int:
    frame: types.FrameType | None = sys._getframe(1)
    depth = 0
    while frame:
        frame, depth = frame.f_back, depth + 1
    return depth


def infinite_recursion(max_depth: int | None = None) -> Any:
    return set_recursion_limit(min(get_recursion_depth() + (max_depth or 20_000), sys.getrecursionlimit()))


_MISSING = object()


def swap_attr(owner: object, name: str, value: object) -> Any:
    def put(value: object) -> None:
        if value is not _MISSING:
            setattr(owner, name, value)
        elif hasattr(owner, name):
            delattr(owner, name)

    return _setting(lambda: getattr(owner, name, _MISSING), put, value)


def patch(test: unittest.TestCase, owner: object, name: str, value: object) -> None:
    test.enterContext(swap_attr(owner, name, value))


def swap_item(owner: Any, key: object, value: object) -> Any:
    def put(value: object) -> None:
        if value is not _MISSING:
            owner[key] = value
        elif key in owner:
            del owner[key]

    return _setting(lambda: owner.get(key, _MISSING), put, value)


@contextlib.contextmanager
def captured_output(stream: str) -> Iterator[io.StringIO]:
    with swap_attr(sys, stream, captured := io.StringIO()):
        yield captured


captured_stdin, captured_stdout, captured_stderr = (
    functools.partial(captured_output, stream) for stream in ("stdin", "stdout", "stderr")
)


@contextlib.contextmanager
def catch_unraisable_exception() -> Iterator[Any]:
    caught = types.SimpleNamespace(unraisable=None)
    with swap_attr(sys, "unraisablehook", lambda unraisable: setattr(caught, "unraisable", unraisable)):
        yield caught
    del caught.unraisable


@contextlib.contextmanager
def Stopwatch() -> Iterator[Any]:
    watch = types.SimpleNamespace(clock_info=types.SimpleNamespace(resolution=1e-9))
    start = time.perf_counter()
    try:
        yield watch
    finally:
        watch.seconds = time.perf_counter() - start


def get_attribute(owner: object, name: str) -> Any:
    if not hasattr(owner, name):
        raise unittest.SkipTest(f"{owner!r} has no attribute {name!r}")
    return getattr(owner, name)


def findfile(filename: str, subdir: str = "") -> str:
    return os.path.join(TEST_HOME_DIR, subdir, filename)


def load_package_tests(directory: str, loader: Any, tests: Any, pattern: object) -> Any:
    package = directory.removeprefix(REPO_ROOT + "/").replace("/", ".")
    for file in sorted(os.listdir(directory)):
        if file.startswith("test") and file.endswith(".py"):
            try:
                tests.addTests(loader.loadTestsFromModule(importlib.import_module(f"{package}.{file[:-3]}")))
            except unittest.SkipTest:
                continue
            except Exception as error:  # noqa: BLE001
                with open(f"{directory}/{file}", encoding="utf-8") as source:
                    tests.addTests(_failing(file, error) for _ in range(source.read().count("def test")))
    return tests


def _failing(name: str, error: Exception) -> unittest.TestCase:
    def fail() -> None:
        raise error

    fail.__name__ = name
    return unittest.FunctionTestCase(fail)


def check_syntax_error(
    test: unittest.TestCase, statement: str, errtext: str = "", *, lineno: int | None = None, offset: int | None = None
) -> None:
    with test.assertRaisesRegex(SyntaxError, errtext) as caught:
        compile(statement, "<test string>", "exec")
    for found, expected in (caught.exception.lineno, lineno), (caught.exception.offset, offset):
        test.assertIsNotNone(found)
        if expected is not None:
            test.assertEqual(found, expected)


def check_disallow_instantiation(test: unittest.TestCase, cls: type, *args: object, **kwargs: object) -> None:
    name = cls.__name__ if cls.__module__ == "builtins" else f"{cls.__module__}.{cls.__name__}"
    test.assertRaisesRegex(TypeError, f"cannot create '{name}' instances", cls, *args, **kwargs)


def check_free_after_iterating(test: unittest.TestCase, iterate: Any, cls: Any, args: Any = ()) -> None:
    freed = []

    class Watched(cls):  # type: ignore[misc]
        def __del__(self) -> None:
            freed.append(True)
            next(iterator, None)

    iterator = iterate(Watched(*args))
    test.assertRaises(StopIteration, next, iterator)
    gc_collect()
    test.assertTrue(freed)


def check__all__(
    test: unittest.TestCase, module: Any, name_of_module: Any = None, extra: Any = (), not_exported: Any = ()
) -> None:
    homes = (name_of_module,) if isinstance(name_of_module, str) else name_of_module or (module.__name__,)
    public = {name: getattr(module, name) for name in dir(module) if name[0] != "_" and name not in not_exported}
    own = {
        name
        for name, value in public.items()
        if not isinstance(value, types.ModuleType) and getattr(value, "__module__", homes[0]) in homes
    }
    test.assertCountEqual(module.__all__, own | set(extra))


def collision_stats(bins: int, balls: int) -> tuple[float, float]:
    """The mean and standard deviation of the collisions when balls fall into bins at random."""
    import decimal

    with decimal.localcontext(prec=max(bins.bit_length() * 2, 30)):
        one_empty = (decimal.Decimal(bins - 1) / bins) ** balls
        two_empty = (decimal.Decimal(bins - 2) / bins) ** balls
        empty = bins * one_empty
        variance = bins * (bins - 1) * two_empty + empty * (1 - empty)
        return float(balls - bins + empty), float(variance.sqrt())


def run_code(code: str, extra_names: dict[str, Any] | None = None) -> dict[str, Any]:
    import textwrap

    namespace = dict(extra_names or {})
    exec(textwrap.dedent(code), namespace)  # noqa: S102
    return namespace


@types.coroutine
def async_yield(value: object) -> Generator[object, Any, Any]:
    return (yield value)


def run_yielding_async_fn(function: Any, /, *args: object, **kwargs: object) -> Any:
    with contextlib.closing(function(*args, **kwargs)) as coroutine:
        try:
            while True:
                coroutine.send(None)
        except StopIteration as stop:
            return stop.value


def run_no_yield_async_fn(function: Any, /, *args: object, **kwargs: object) -> Any:
    with contextlib.closing(function(*args, **kwargs)) as coroutine:
        try:
            coroutine.send(None)
        except StopIteration as stop:
            return stop.value
    raise AssertionError("coroutine did not complete")


class _AlwaysEqual:
    def __eq__(self, other: object) -> bool:
        return True


class _NeverEqual:
    def __eq__(self, other: object) -> bool:
        return False

    def __hash__(self) -> int:
        return 1


@functools.total_ordering
class _Extreme:
    def __init__(self, is_smallest: bool) -> None:
        self.is_smallest = is_smallest

    def __lt__(self, other: object) -> bool:
        return self.is_smallest and other is not self


ALWAYS_EQ, NEVER_EQ = _AlwaysEqual(), _NeverEqual()
SMALLEST, LARGEST = _Extreme(True), _Extreme(False)


class BrokenIter:
    def __init__(self, init_raises: bool = False, next_raises: bool = False, iter_raises: bool = False) -> None:
        self.next_raises, self.iter_raises = next_raises, iter_raises
        self.fail_if(init_raises)

    def fail_if(self, condition: bool) -> None:
        if condition:
            raise ZeroDivisionError("division by zero")

    def __next__(self) -> None:
        self.fail_if(self.next_raises)

    def __iter__(self) -> BrokenIter:
        self.fail_if(self.iter_raises)
        return self


class EqualToForwardRef:
    def __init__(self, arg: str, *, module: object = None, owner: object = None, is_class: bool = False) -> None:
        self.key = (arg, module, is_class, owner)

    def __eq__(self, other: Any) -> bool:  # noqa: PYI032
        if isinstance(other, EqualToForwardRef):
            return self.key == other.key
        names = "__forward_arg__", "__forward_module__", "__forward_is_class__", "__owner__"
        return self.key == tuple(getattr(other, name, _MISSING) for name in names)

    def __repr__(self) -> str:
        return f"EqualToForwardRef({self.key[0]!r})"
