"""Parses a catalogue page, searches it and writes it out again."""

from bs4 import BeautifulSoup

CARD = """<div class="card {kind}" id="item-{n}"><h3><a href="/items/{n}?ref=list">Item {n} &amp; parts</a></h3>
<ul><li class="price">{price}</li><li>In <b>stock</b></li></ul><img src="{n}.png" alt=""></div>"""
cards = "".join(CARD.format(n=n, kind=("new", "used")[n % 3 == 0], price=n * 13 % 97) for n in range(1500))
soup = BeautifulSoup(f"<html><body><main>{cards}</main></body></html>", "html.parser")
print(sum(int(price.get_text()) for price in soup.find_all("li", class_="price")))
print(len(soup.select("div.used > h3 a[href]")), len(soup.prettify()))
