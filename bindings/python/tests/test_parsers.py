"""Parsers of the library whose imports are too big for the script tests, which collect and dump at every step."""

import montane
import pytest

PROGRAMS = {
    "html": """
from html.parser import HTMLParser
out = []
class Events(HTMLParser):
    def handle_starttag(self, tag, attrs): out.append((tag, attrs))
    def handle_data(self, data): out.append(data)
Events().feed('<p class=a hidden>x &amp; &eacute;<script>1 < 2</script><a href="/?a=1&b=2"/></p>')
""",
    "email": r"""
import email, email.policy
source = 'From: Ada <ada@example.com>\nSubject: =?utf-8?q?caf=C3=A9?=\nContent-Transfer-Encoding: base64\n\naGk=\n'
message = email.message_from_string(source, policy=email.policy.default)
out = str(message['subject']), message['from'].addresses[0].domain, message.get_content()
""",
    "minidom": """
from xml.dom import minidom
source = '<!DOCTYPE a [<!ENTITY e "<b>x</b>">]><!-- c --><a xmlns:p="urn:p" p:q="1">&e;<![CDATA[<]]><?pi data?></a>'
out = minidom.parseString(source).toxml()
""",
    "sax": """
import xml.sax
out = []
class Names(xml.sax.ContentHandler):
    def startElement(self, name, attrs): out.append((name, dict(attrs)))
xml.sax.parseString('<a x="1"><p:b/></a>', Names())
""",
}


@pytest.mark.parametrize("code", PROGRAMS.values(), ids=PROGRAMS)
def test_parser_agrees_with_the_host(code):
    scope = {}
    exec(code, scope)  # noqa: S102
    with montane.Monty(max_processes=1) as pool, pool.checkout() as session:
        assert session.feed_run(code + "out") == scope["out"]
