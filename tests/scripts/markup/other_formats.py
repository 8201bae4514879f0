"""The library's parsers that rest on regular expressions."""

import email
import email.policy
import tomllib
from html.parser import HTMLParser


class Events(HTMLParser):
    def handle_starttag(self, tag, attrs):
        print(tag, attrs)

    def handle_data(self, data):
        print(ascii(data))


Events().feed('<p class=a hidden>x &amp; &eacute;<script>1 < 2</script><a href="/?a=1&b=2"/></p>')
print(tomllib.loads('title = "x"\n[owner]\nborn = 1979-05-27T07:32:00Z\nports = [0x10, 1_000, 1.5]\n[[a.b]]\nc = {d = true}'))
message = email.message_from_string(
    'From: Ada <ada@example.com>\nSubject: =?utf-8?q?caf=C3=A9?=\nContent-Transfer-Encoding: base64\n\naGk=\n',
    policy=email.policy.default,
)
print(ascii(message['subject']), message['from'].addresses[0].domain, message.get_content())
