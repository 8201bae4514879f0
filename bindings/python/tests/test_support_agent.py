"""examples/support_agent, under uvicorn and with a scripted model."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples/support_agent"
PROGRAM = """```python
[lamp] = [order for order in find_orders() if order.status == Status.SHIPPED]
receipt = refund(lamp.id, lamp.total)
print(receipt, "for", lamp.sku)
```"""


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        system, *_, last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        assert system["content"].count("\ndef ") == 10
        answer = last["content"] if last["content"].startswith("Result:") else PROGRAM
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": answer}}]}).encode())


@pytest.fixture
def model():
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def server_that_is_killed(model, database):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "uvicorn", "--app-dir", EXAMPLE, "--fd", str(listener.fileno()), "server:app"]
        settings = {"MODEL_URL": model, "MODEL": "scripted", "DATABASE": str(database), "no_proxy": "127.0.0.1"}
        server = subprocess.Popen(command, env=os.environ | settings, pass_fds=[listener.fileno()])

        def post(path, body):
            url = f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(url, json.dumps(body).encode(), timeout=60) as reply:
                return json.load(reply)

        try:
            yield post
        finally:
            server.kill()
            server.wait()


def test_a_refund_that_waits_across_a_kill_is_paid_exactly_once(model, tmp_path):
    def paid():
        with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
            return db.execute("select order_id, amount from refunds").fetchall()

    with server_that_is_killed(model, tmp_path / "shop.db") as post:
        [approval] = post("/chats/c-100", {"message": "Please refund my lamp."})["approvals"]
    assert (approval["tool"], approval["arguments"], paid()) == ("refund", {"order_id": 1, "amount": "39.90"}, [])

    with server_that_is_killed(model, tmp_path / "shop.db") as post:
        answer = post("/chats/c-100/decisions", {approval["id"]: True})["answer"]
        assert answer == "Result:\nReceipt(id=1, order_id=1, amount=Decimal('39.90')) for LAMP\n"
        with pytest.raises(urllib.error.HTTPError, match="409"):
            post("/chats/c-100/decisions", {approval["id"]: True})
    assert paid() == [(1, "39.90")]
