import contextlib


@contextlib.contextmanager
def raises(cls, *parts):
    """The block must raise exactly `cls`, with a message that has all the parts, or that is the only one."""
    try:
        yield
    except Exception as error:
        assert type(error) is cls, repr(error)
        assert str(error) == parts[0] if len(parts) == 1 else all(part in str(error) for part in parts), repr(error)
    else:
        raise AssertionError(f"no {cls.__name__}")


def same(found, expected):
    assert found == expected, f"{found!r} is not {expected!r}"
