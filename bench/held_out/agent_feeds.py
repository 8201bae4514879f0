"""Reads an XML feed with HTML in it, and makes a digest."""

import html
import re
import textwrap
import xml.etree.ElementTree as ET
from email.utils import parsedate_to_datetime
from itertools import groupby

ITEM = "<item><title>Story {n}</title><pubDate>{day:02} Mar 2026 10:{minute:02}:00 GMT</pubDate><description>{body}</description></item>"
BODY = html.escape("<p>The <b>quick</b> report on caf&eacute; prices &amp; wages, which rose again this month.</p>" * 3)
feed = (
    "<rss><channel>"
    + "".join(ITEM.format(n=n, day=n % 28 + 1, minute=n % 60, body=BODY) for n in range(5000))
    + "</channel></rss>"
)
stories = sorted(
    (
        parsedate_to_datetime(item.findtext("pubDate")),
        item.findtext("title"),
        html.unescape(re.sub("<[^>]+>", " ", item.findtext("description"))),
    )
    for item in ET.fromstring(feed).iter("item")
)
lines = []
for day, group in groupby(stories, key=lambda story: story[0].date()):
    lines += [f"# {day}", *(f"- {title}: {textwrap.shorten(text, 90)}" for _, title, text in group)]
print(len(lines), lines[-1])
