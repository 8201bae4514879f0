"""Exception classes of the library keep their identity on the way into the sandbox."""

import json
from typing import get_args

import montane
import pytest
from fixtures import pool, session


@pytest.mark.parametrize("name", get_args(montane.ExcType))
def test_every_exc_type_is_caught_by_its_name(session, name):
    path = "dataclasses.FrozenInstanceError" if name == "FrozenInstanceError" else name
    code = f"import {path.partition('.')[0] if '.' in path else 'sys'}\ntry: fail()\nexcept {path} as e: caught = e.args, str(e)\ncaught"
    printed = montane.CollectString()
    call = session.feed_start(code, print_callback=printed)
    args, text = call.resume({"exc_type": name, "message": "why"}).output
    assert args == ("why",) and "why" in text
    assert printed.output == ""


def test_a_host_exception_is_caught_by_its_base_in_the_library(session):
    class BadReply(json.JSONDecodeError):
        pass

    def fetch():
        raise BadReply("no JSON", "<html>", 0)

    code = "import json\ntry: fetch()\nexcept json.JSONDecodeError as e: caught = type(e).__name__, str(e)\ncaught"
    assert session.feed_run(code, external_lookup={"fetch": fetch}) == ("BadReply", "no JSON: line 1 column 1 (char 0)")
