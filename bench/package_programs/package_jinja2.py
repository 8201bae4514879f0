"""Compiles templates that inherit and call macros, and renders invoices with them."""

import jinja2

BASE = "<html><title>{% block title %}{% endblock %}</title><body>{% block body %}{% endblock %}</body></html>"
PAGE = """{% extends "base" %}{% block title %}Invoice {{ number }}{% endblock %}{% block body %}
{% macro row(line, odd) %}<tr class="{{ 'odd' if odd else 'even' }}"><td>{{ line.name | title }}</td>
<td>{{ "%.2f" | format(line.price * line.count) }}</td></tr>{% endmacro %}
{% for group, members in lines | groupby("kind") %}<h2>{{ group | upper }}</h2>
{% for line in members | sort(attribute="price") if line.count %}{{ row(line, loop.index is odd) }}{% endfor %}
<p>{{ members | map(attribute="count") | sum }} items</p>{% endfor %}{% endblock %}"""
lines = [{"name": f"nut & bolt {n}", "kind": "abcd"[n % 4], "price": n * 37 % 91 / 4, "count": n % 6} for n in range(80)]
size = 0
for _ in range(20):
    environment = jinja2.Environment(loader=jinja2.DictLoader({"base": BASE, "page": PAGE}), autoescape=True)
    size += sum(len(environment.get_template("page").render(number=number, lines=lines)) for number in range(20))
print(size)
