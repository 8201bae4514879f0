# Elements behave as those of CPython's C module, and a tree is the same however its text arrives.
import copy
import io
import pickle
import warnings
import weakref
import xml.etree.ElementTree as ET


def attempt(source):
    try:
        print(source, repr(eval(source)))
    except Exception as error:
        print(source, type(error).__name__, error)


class Sub(ET.Element):
    pass


root = ET.XML("<r a='1' b='2'>t<x/>u<y>v&amp;w<x k='z'>deep</x></y><x>last</x></r>")
root.append(ET.Comment("note"))
sub = Sub("s")
sub.extra = 1
for source in """
type(root), root.keys(), root.items(), list(root.itertext()), weakref.ref(root)() is root
copy.copy(root).attrib is root.attrib, type(copy.deepcopy(sub)), type(ET.SubElement(sub, "c", {"a": "1"}, b="2"))
ET.tostring(copy.deepcopy(root)), ET.tostring(pickle.loads(pickle.dumps(root[1])))
[it.text for it in root.iter("x")], len(list(root.iter("*"))), [it.text for it in root[-3::-1]], root[-2].text
root.find("y")[0].get("k"), root.find("q"), len(root.findall("x")), len(root.findall(".//x")), len(root.findall("{*}x"))
root.findtext("x"), root.findtext("q", 1), root.findtext("y/x"), root.get(key="q", default=1)
ET.Element("a", {"x": 1}, attrib=1).attrib, ET.Element("a", attrib={"x": 1}, y=2).attrib
root[9]
root["a"]
root.append(1)
root.insert(0, 1)
root.extend([1])
root.remove(sub)
root.__setitem__(9, sub)
root.__setitem__(slice(0, 1), [1])
root.__delitem__(-9)
setattr(root, "attrib", 1)
delattr(root, "tag")
ET.Element(tag="a")
ET.Element("a", None)
ET.SubElement(1, "a")
""".strip().splitlines():
    attempt(source)

with warnings.catch_warnings(record=True, action="always") as caught:
    print(bool(root[0]), caught[0].category, caught[0].lineno)

DOCUMENT = """<!DOCTYPE r [<!ENTITY e "<n:b/>é">]><r xmlns="d" xmlns:n="u" n:k="v">a<!--c-->b&e;<![CDATA[<]]><?p q?>
<c xmlns:m="w"><m:d/>tail</c>end</r>"""
for size in 1, 7, 1000:
    parser = ET.XMLPullParser(["start", "end", "start-ns", "end-ns", "comment", "pi"])
    for start in range(0, len(DOCUMENT), size):
        parser.feed(DOCUMENT[start : start + size])
    parser.close()
    events = list(parser.read_events())
    print([(kind, it.tag if kind in ("start", "end") else type(it).__name__) for kind, it in events])
    print(ascii(ET.tostring(events[-3][1], encoding="unicode")))

builder = ET.TreeBuilder(insert_comments=True, insert_pis=True)
print(ET.tostring(ET.XML(DOCUMENT, ET.XMLParser(target=builder))))
print([(it.tag, it.clear()) for _, it in ET.iterparse(io.StringIO(DOCUMENT))])
print(len(list(ET.XML("<a>" * 50_000 + "</a>" * 50_000).iter())))
attempt('ET.XML("<a><b></a>")')
