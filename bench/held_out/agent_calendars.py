"""Finds the free time that people in several zones share."""

from datetime import UTC, datetime, timedelta
from itertools import combinations
from zoneinfo import ZoneInfo

ZONES = [ZoneInfo(name) for name in ("Europe/Paris", "America/Chicago", "Asia/Kolkata")]


def meetings(person):
    for n in range(500):
        start = datetime(2026, 3, 1, 8 + (n * 5 + person) % 9, tzinfo=ZONES[person % 3]) + timedelta(days=n // 4)
        yield {"start": start.isoformat(), "minutes": 15 * (1 + (n + person) % 6)}


def span(meeting):
    start = datetime.fromisoformat(meeting["start"]).astimezone(UTC)
    return start, start + timedelta(minutes=meeting["minutes"])


def gaps(spans):
    busy_until = None
    for start, end in sorted(spans):
        if busy_until and start - busy_until >= timedelta(hours=1):
            yield busy_until, start
        busy_until = max(busy_until or end, end)


busy = [[span(meeting) for meeting in meetings(person)] for person in range(18)]
found = [f"{start:%a %d %b %H:%M}" for a, b in combinations(busy, 2) for start, _ in gaps(a + b)]
print(len(found), found[-1])
