"""A support agent behind a web server. Conversations are rows in SQLite, so the server can be stopped at any time.

    pip install starlette uvicorn
    MODEL_URL=http://localhost:11434/v1 MODEL=qwen3 uvicorn --app-dir examples/support_agent server:app

    POST /chats/c-100            {"message": "Please refund my lamp."}
    POST /chats/c-100/decisions  {"ID OF AN APPROVAL": true}

The model is any that speaks the chat completions API. Put your own sign-in in front of both routes: the second is for staff.
"""

import json
import os
import re
import sqlite3
import urllib.request
from collections.abc import Callable
from contextlib import closing
from typing import Any

from montane import Outcome, Sandbox
from shop import TABLES, Shop
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

Messages = list[dict[str, str]]
ROLE = "You are a shop's support agent. To act, answer with one ```python block. Otherwise answer the customer.\n\n"
MOST_STEPS = 10


def connect() -> sqlite3.Connection:
    db = sqlite3.connect(os.environ.get("DATABASE", "shop.db"), timeout=60, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.executescript(
        TABLES + "create table if not exists chats (customer text primary key, messages text, saved blob);"
    )
    return db


def ask_model(messages: Messages) -> str:
    body = json.dumps({"model": os.environ["MODEL"], "messages": messages}).encode()
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ.get('MODEL_KEY', '')}"}
    with urllib.request.urlopen(
        urllib.request.Request(f"{os.environ['MODEL_URL']}/chat/completions", body, headers)
    ) as reply:
        return str(json.load(reply)["choices"][0]["message"]["content"])


def step(customer: str, said: Messages, act: Callable[[Sandbox], Outcome | None]) -> tuple[Messages, list[Any]]:
    """What the tools change and the sandbox that knows of it are saved in one transaction, so nothing happens twice."""
    with closing(connect()) as db, db:
        db.execute("begin immediate")
        row = db.execute("select * from chats where customer = ?", [customer]).fetchone()
        tools = Shop(db, customer).tools()
        with Sandbox.load(row["saved"], tools) if row else Sandbox(tools) as sandbox:
            messages = (
                json.loads(row["messages"]) if row else [{"role": "system", "content": ROLE + sandbox.instructions()}]
            )
            outcome = act(sandbox)
            messages += said + ([{"role": "user", "content": f"Result:\n{outcome.text}"}] if outcome else [])
            db.execute(
                "insert or replace into chats values (?, ?, ?)", [customer, json.dumps(messages), sandbox.dump()]
            )
            return messages, [json.loads(json.dumps(vars(approval), default=str)) for approval in sandbox.approvals]


def converse(customer: str, said: Messages, act: Callable[[Sandbox], Outcome | None]) -> dict[str, Any]:
    for _ in range(MOST_STEPS):
        messages, approvals = step(customer, said, act)
        if approvals:
            return {"approvals": approvals}
        answer = ask_model(messages)
        said, code = [{"role": "assistant", "content": answer}], re.search(r"```python\n(.*?)```", answer, re.DOTALL)
        if code is None:
            step(customer, said, lambda _: None)
            return {"answer": answer}
        act = running(code[1])
    return {"answer": "I could not finish this. Please try again."}


def running(code: str) -> Callable[[Sandbox], Outcome]:
    return lambda sandbox: sandbox.run(code)


async def chat(request: Request) -> JSONResponse:
    said = [{"role": "user", "content": str((await request.json())["message"])}]
    return JSONResponse(await run_in_threadpool(converse, request.path_params["customer"], said, lambda _: None))


async def decide(request: Request) -> JSONResponse:
    decisions, customer = await request.json(), request.path_params["customer"]
    try:
        return JSONResponse(await run_in_threadpool(converse, customer, [], lambda sandbox: sandbox.resume(decisions)))
    except ValueError as error:
        return JSONResponse({"error": str(error)}, 409)


app = Starlette(
    routes=[
        Route("/chats/{customer}", chat, methods=["POST"]),
        Route("/chats/{customer}/decisions", decide, methods=["POST"]),
    ]
)
