"""The cases in `tests/boundary`, which every binding runs against the same host."""

import asyncio
import re
from pathlib import Path

import montane
import pytest

FOLDER = Path(__file__).parents[3] / "tests/boundary"
CASES = [
    pytest.param(path, f"{'await ' if is_async else ''}{name}()", id=f"{path.stem}-{name}")
    for path in sorted(FOLDER.glob("*.py"))
    for is_async, name in re.findall(r"^(async )?def (test_\w+)", path.read_text(), re.MULTILINE)
]


class Account:
    CURRENCY = "EUR"

    def __init__(self, owner):
        self.owner, self.balance, self.pin, self._secret = owner, 10, 1234, "hidden"

    def deposit(self, amount):
        """Add to the balance."""
        if amount < 0:
            raise ValueError("negative deposit")
        self.balance += amount
        return self.balance

    async def statement(self):
        return f"{self.owner}: {self.balance}"

    def twin(self):
        return [Account(self.owner)]

    def close(self):
        pass

    @staticmethod
    def bank():
        return "Alpine"


class Vault:
    pass


def echo(value):
    """Give the value back."""
    return value


async def later(value):
    await asyncio.sleep(0)
    return value


def numbered(value):
    def number():
        return value

    return number


def ring():
    items = []
    items.append(items)
    return items


def lookup():
    account = Account("Noor")
    methods = ["deposit", "statement", "twin"]
    return {
        "echo": echo,
        "later": later,
        "ring": ring,
        "keywords": lambda **keywords: keywords,
        "adder": lambda first: lambda second: first + second,
        "numbered": [numbered(1), numbered(2)],
        "number": numbered(9),
        "format": lambda text: f"host {text}",
        "id": 7,
        "LIMIT": 3,
        "account": montane.ClassInstance(
            account, eager_attrs=["owner"], lazy_attrs=["balance"], allowed_methods=methods
        ),
        "mislisted": montane.ClassInstance(account, lazy_attrs=["close"], allowed_methods=["absent", "pin"]),
        "is_the_account": lambda value: value is account,
        "Account": montane.ClassType(
            Account,
            init=True,
            eager_attrs=["CURRENCY"],
            allowed_methods="all",
            instance_eager_attrs=["owner"],
            instance_allowed_methods=["deposit"],
        ),
        "Vault": montane.ClassType(Vault),
    }


@pytest.mark.parametrize("path, call", CASES)
def test_case(path, call):
    text = montane.ExternalModule({"shout": str.upper})
    modules = {"kit": montane.ExternalModule({"LIMIT": 3, "_token": "hidden", "text": text}), "broken": lambda: 1}

    async def main():
        async with montane.AsyncMonty(max_processes=1) as pool, pool.checkout(external_modules=modules) as session:
            await session.feed_run((FOLDER / "support.py").read_text())
            await session.feed_run(path.read_text())
            await session.feed_run(call, external_lookup=lookup())

    asyncio.run(main())
