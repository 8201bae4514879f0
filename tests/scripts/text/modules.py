import codecs
import string
import unicodedata as ucd
from string.templatelib import Interpolation, Template

for c in 'aÉ٣½한\u0301（🚀\ud800':
    print(ucd.name(c, None), ucd.category(c), ucd.bidirectional(c), ucd.combining(c), ucd.east_asian_width(c), ucd.mirrored(c))
    print(ucd.decimal(c, None), ucd.numeric(c, None), ucd.decomposition(c), [ascii(ucd.normalize(f, 'e' + c)) for f in ('NFC', 'NFKD')])
print(ucd.lookup('snowman'), ucd.is_normalized('NFC', 'e\u0301'), ucd.unidata_version)

print(string.Template('$a and ${b}$$').safe_substitute(a=1), string.capwords(' ab  cd'), string.Formatter().format('{0[k]!r:>{w}}', {'k': 'v'}, w=5))
print(list(string.Formatter().parse('a{{b{0.x!r:>3}c')))

width = 4
template = t'a{width!r:>{width}}{width + 1}' + Template('b', Interpolation(2, 'two'), 'c')
print(template, template.values, list(template))
match template.interpolations[0]:
    case Interpolation(value, expression, conversion, spec):
        print(value, expression, conversion, spec)

codecs.register_error('count', lambda error: (f'<{error.end - error.start}>', error.end))
print('aéé€b'.encode('ascii', 'count'), b'a\xe2\x82b'.decode('utf-8', 'count'), 'aжb'.encode('cp437', 'count'))
print(codecs.encode('abc', 'rot13'), codecs.decode(b'6162', 'hex'), 'bücher'.encode('punycode'), codecs.lookup('L1').name)
print(codecs.replace_errors(UnicodeEncodeError('ascii', 'aéé', 1, 3, 'why')), codecs.escape_decode(rb'\x41\n\101'))
