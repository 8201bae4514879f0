# ruff: noqa: B023
import random
from datetime import *
from zlib import crc32
from zoneinfo import ZoneInfo

rng = random.Random(314)


def outcome(function, *args):
    try:
        return repr(function(*args))
    except (ArithmeticError, ValueError, TypeError) as error:
        return f"{type(error).__name__}: {error}"


def digest(name, function, make_args, count=40):
    print(name, crc32("\n".join(outcome(function, *make_args()) for _ in range(count)).encode()))


zones = [ZoneInfo(key) for key in ("Europe/Berlin", "America/Sao_Paulo", "Asia/Kathmandu")] + [
    UTC,
    timezone(timedelta(minutes=-95)),
]


def day():
    return date.fromordinal(rng.randint(1, date.max.toordinal()))


def moment():
    return datetime.fromtimestamp(rng.uniform(0, 1.6e9), rng.choice(zones))


def span():
    return timedelta(rng.uniform(-1, 1) * 10 ** rng.randrange(-8, 7), rng.randrange(99), rng.randrange(8) / 2)


def damaged(text):
    cut = rng.randrange(len(text))
    return text[:cut] + rng.choice(["", "", "0", "9", ":", "-", "Z", " "]) + text[cut + rng.choice([0, 1, 1, 40]) :]


digest("calendar", lambda d: (d, d.isocalendar(), d.strftime("%j %U %W %a %g")), lambda: (day(),), 100)
digest("moving", lambda d, m, s: (m + s, d - s), lambda: (day(), moment(), span()))
digest(
    "spans", lambda a, b, x: (a * x, a / x, a / b, divmod(a, b), str(a)), lambda: (span(), span(), rng.uniform(-9, 9))
)
digest(
    "zones", lambda a, b: (a - b, a < b, a.astimezone(b.tzinfo), a.timestamp(), a.dst()), lambda: (moment(), moment())
)
digest("fromisoformat", datetime.fromisoformat, lambda: (damaged(moment().isoformat()),), 200)
for layout in "%Y%m%d%H%M%S", "%d %b %y %I:%M %p %z", "%G-%V-%u %H.%f", "%Y %W %A":
    digest(layout, datetime.strptime, lambda: (damaged(moment().strftime(layout)), layout), 50)
