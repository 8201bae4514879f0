"""Flattens pages of nested records, and writes them as CSV."""

import csv
import io
from urllib.parse import parse_qs, urlencode, urlparse


def fetch(url):
    page = int(parse_qs(urlparse(url).query)["page"][0])
    items = [
        {
            "id": n,
            "owner": {"name": f"user {n % 97}", "address": {"city": f"Town {n % 13}", "zip": n % 9999}},
            "tags": ["a", "b", str(n % 5)],
            "score": n / 7,
        }
        for n in range(page * 50, page * 50 + 50)
    ]
    return {
        "items": items,
        "next": "https://example.com/items?" + urlencode({"page": page + 1}) if page < 700 else None,
    }


def flatten(value, prefix=""):
    flat = {}
    for key, item in value.items():
        if isinstance(item, dict):
            flat.update(flatten(item, f"{prefix}{key}."))
        else:
            flat[prefix + key] = ";".join(item) if isinstance(item, list) else item
    return flat


rows, url = [], "https://example.com/items?page=0"
while url:
    response = fetch(url)
    rows += [flatten(item) for item in response["items"] if item["id"] % 10]
    url = response["next"]
rows.sort(key=lambda row: (row["owner.address.city"], -row["score"]))
writer = csv.DictWriter(out := io.StringIO(), list(rows[0]))
writer.writeheader()
writer.writerows(rows)
print(len(out.getvalue()))
