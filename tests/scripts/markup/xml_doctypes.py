# The declarations of a doctype: which are accepted, what they report, and what they do to the document.
import io
import xml.dom.minidom
import xml.etree.ElementTree as ET
import xml.sax
from xml.parsers import expat

SUBSETS = [
    '<!ENTITY % far SYSTEM "far.ent"> %far; <!ATTLIST r late CDATA "ignored">',
    "<!ENTITY % near \"<!ATTLIST r inner CDATA 'x'><!ENTITY e 'within'>\"> %near;",
    '<!ATTLIST r a CDATA "1>2" b CDATA #FIXED "&lt;&#65;" c CDATA #IMPLIED><!ATTLIST r a CDATA "second">',
    '<!ATTLIST r t NMTOKENS #REQUIRED k ( up | down ) " up " n NOTATION (png|gif) #IMPLIED>',
    '<!ENTITY e "tide"><!ENTITY e "again"><!ATTLIST r\n  xmlns CDATA "urn:d"\n  xmlns:p CDATA "urn:p" p:q CDATA "&e;">',
    '<!NOTATION png SYSTEM "a>b"><!NOTATION gif PUBLIC " x  y "><!ENTITY pic PUBLIC "p" "pic.png" NDATA png>',
    "<!ELEMENT r (a, (b | c+)*, d?)><!ELEMENT a EMPTY><!ELEMENT b ANY><!ELEMENT c (#PCDATA)><!ELEMENT d (#PCDATA|a)*>",
    "<!-- ]> --><?note ]>?>",
    "<!ELEMENT r (a, b | c)>",
    "<!ELEMENT r (#PCDATA | a)>",
    '<!ATTLIST r a TEXT "1">',
    '<!ATTLIST r a CDATA "&missing;">',
    '<!ENTITY e "%inside;">',
    '<!NOTATION n PUBLIC "{">',
    "<!WHAT r>",
]
HANDLERS = "ElementDecl AttlistDecl EntityDecl NotationDecl Comment ProcessingInstruction StartElement CharacterData"


def events(document, size, parameters=0):
    parser, seen = expat.ParserCreate(), []
    parser.SetParamEntityParsing(parameters)
    parser.SetReparseDeferralEnabled(False)
    for name in HANDLERS.split():
        setattr(parser, name + "Handler", lambda *fields: seen.append(fields))
    try:
        for start in range(0, len(document), size):
            parser.Parse(document[start : start + size])
        parser.Parse("", True)
    except expat.ExpatError as error:
        return expat.ErrorString(error.code)
    return seen


for subset in SUBSETS:
    document = f'<!DOCTYPE r [{subset}]><r t=" x   y "/>'
    whole = events(document, 1000)
    print(whole, whole == events(document, 1))
    if "%" in subset:
        print(events(document, 1000, expat.XML_PARAM_ENTITY_PARSING_ALWAYS))
    if isinstance(whole, list):
        root, dom = ET.fromstring(document), xml.dom.minidom.parseString(document)
        print(root.tag, root.attrib, dom.documentElement.toxml(), dom.doctype.internalSubset == subset)

print(events('<?xml version="1.0" standalone="yes"?><!DOCTYPE r SYSTEM "r.dtd"><r>&e;</r>', 1000))
print(
    xml.dom.minidom.parseString('<!DOCTYPE r [<!ATTLIST a key ID #IMPLIED>]><r><a key="k"/></r>')
    .getElementById("k")
    .tagName
)


class Echo(xml.sax.ContentHandler):
    def startElement(self, name, attributes):
        print(name, dict(attributes))

    def characters(self, content):
        print(repr(content))


xml.sax.parseString(f"<!DOCTYPE r [{SUBSETS[1]}]><r>&e; one\ntwo</r>".encode(), Echo())

parser = expat.ParserCreate()
parser.buffer_text, parser.CharacterDataHandler, parser.EndElementHandler = True, print, print
parser.Parse("<r>salt &amp; <!-- unseen -->pepper<![CDATA[!]]></r>", True)

# One token that spans many reads.
long = "a" * 200_000
for source in f"<r><![CDATA[{long}]]></r>", f"<r k='{long}'/>", f"<r><!--{long}--></r>":
    for _, element in ET.iterparse(io.BytesIO(source.encode())):
        print(len(element.text or element.get("k", "")))
