"""XML through ElementTree, whole and in pieces, and its errors."""

import io
import xml.etree.ElementTree as ET

SOURCE = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE shop [<!ENTITY who "Ada &amp; <b>co</b>"> <!ENTITY e "&#233;">]>
<!-- stock --><shop xmlns="urn:shop" xmlns:x="urn:x" x:open='caf&e;\t&lt;9'>
  <item id="1">é&#x20ac; &who;</item><?note keep?>
  <x:item xml:lang="en"><![CDATA[<raw>]]>\r\n</x:item><empty xmlns=""/>
</shop>
""".encode("latin-1")

root = ET.fromstring(SOURCE)
print(ascii([(node.tag, node.attrib, node.text, node.tail) for node in root.iter()]))
print(ET.tostring(root), root.findtext('s:item[@id="1"]/s:b', namespaces={"s": "urn:shop"}))

parser = ET.XMLPullParser(["start", "end", "start-ns", "end-ns", "comment", "pi"])
for index in range(len(SOURCE)):
    parser.feed(SOURCE[index : index + 1])
parser.close()
print([event for event, _ in parser.read_events()])
print([node.text for _, node in ET.iterparse(io.StringIO("<a><b>1</b><b>2</b></a>"))])

for source in [
    '', 'text', 'two words', '{"a": 1}', '<a>', '<a', '<a></b>', '<a/><b/>', '<a/>\ntext', '<a>&x;</a>', '<a>R&D </a>',
    '<a>1 < 2</a>', '<a b=c/>', '<a b="1" b="2"/>', '<a b="<"/>', '<a b="1"c="2"/>', '<a b/>', '<p:a/>', '<a>&#0;</a>',
    '<a>\x01</a>', '<a>]]></a>', '<a><![CDATA[x', '<a><!-- a -- b --></a>', '\n<?xml version="1.0"?><a/>', '</a>',
    '<a b="x&y"/>', '<a b="&y;"/>', b'<a>\n\xff</a>', '<a>é</a', '<1/>', '<a><b></a>',
]:  # fmt: skip
    try:
        ET.fromstring(source)
    except ET.ParseError as error:
        print(ascii(source), error, error.code)
