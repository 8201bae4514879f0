# A target hears of the doctype, a no-break space is text, and a position picks among siblings.
import xml.etree.ElementTree as ET


class Target(ET.TreeBuilder):
    def doctype(self, *fields):
        print(fields)


root = ET.XML(
    '<!DOCTYPE r PUBLIC "p" "s"><r>\xa0<a><b/><b n="2"/></a><a><b/><b n="4"/></a></r>', ET.XMLParser(target=Target())
)
print([b.get("n") for b in root.findall("a/b[2]")], len(root.findall("a[last()]/b")))
ET.indent(root)
print(ascii(root.text), ascii(root[0].text))
