import xml.etree.ElementTree as ET

root = ET.XML("<a k='v'>1<b>2<c/>3</b>4<b/></a>")
elements, texts = root.iter("b"), root.itertext()
next(elements), next(texts)
parser = ET.XMLPullParser(["start", "end"])
parser.feed("<r><x n='1'>half")

pause()

print(ET.tostring(root), [it.tag for it in elements], list(texts))
parser.feed(" and half</x></r>")
print([(kind, it.tag, it.attrib, it.text) for kind, it in parser.read_events()])
