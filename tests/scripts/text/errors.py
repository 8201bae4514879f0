class Index:
    def __index__(self):
        return 2


class Bad:
    def __format__(self, spec):
        return 1

    def __bytes__(self):
        return 'x'


CASES = r"""
'a'.find(1); 'a'.find(None); 'a'.find('a', 'b'); b'a'.find('a'); b'a'.find(256); b'a'.index(b'b'); 'a'.count()
'a'.startswith(1); 'a'.endswith(('b', 1)); b'a'.startswith('a'); b'a'.startswith(('a',)); 'a'.removeprefix(1)
'a'.strip(1); b'a'.strip('a'); 'a'.split(1); 'a'.split(''); 'a'.partition(None); b'a'.partition(1)
'a'.center(3, 1); 'a'.center(3, 'ab'); b'a'.center(3, 'a'); b'a'.ljust(3, b'ab'); 'a'.zfill('1'); 'a'.zfill(Index())
1 in 'a'; 'a' in b'a'; 300 in b'a'; ''.join(1); ''.join(['a', 1]); b''.join([b'a', 'b']); ''.join(map(str, range(3)))
str('a')['a']; 'a'[1]; 'a'[10**30]; b'a'[1]; bytes(1)['a']; bytearray()[0]; 'abc'[Index()]; 'a'[::0]; 'ab' * 2**62; 'a' * 10**30
'a' + 1; b'a' + 'a'; 'a' * 1.5; 'a' < 1; b'a' < 'a'; bytearray(b'a') == memoryview(b'a'); b'a' + bytearray(b'b')
'a'.replace(1, 2); 'aaa'.replace('a', 'b', count=2); b'a'.replace('a', 'b'); 'a'.upper(1); 'a'.splitlines(1, 2)
str(b'a', 1); str('a', 'ascii'); str(1, 'ascii'); str(b'\xff', errors='ignore'); str(encoding='x'); str(b'a', 'nope')
'a'.encode('hex'); 'a'.encode(None); 'é'.encode('ascii'); 'é'.encode('ascii', 'nope'); b'\xff'.decode(); '\ud800'.encode()
bytes('a'); bytes(-1); bytes(1.5); bytes([256]); bytes(['a']); bytes(1, 'ascii'); bytes(Bad()); bytes(Index())
bytearray([256]); bytearray(None); bytearray(errors='x'); bytes.fromhex(1); b'ab'.hex('--'); b'ab'.hex('é')
bytearray().pop(); bytearray(1).pop(1); bytearray().remove(1); bytearray().extend('a'); bytearray().extend(1)
bytearray().append('a'); bytearray().resize(-1); hash(bytearray()); bytearray(1).__setitem__(slice(1), 1)
str.maketrans('a'); str.maketrans('a', ''); str.maketrans({'ab': 1}); str.maketrans({1.5: 1}); str.maketrans(1, 'a')
'abé'.translate({97: None, 98: 'xy', 233: 65}); 'a'.translate({97: 1.5}); 'a'.translate({97: -1}); b'a'.translate(b'')
b'abc'.translate(bytes.maketrans(b'a', b'x'), b'c'); 'abc'.translate(str.maketrans('a', 'x', 'c'))
chr(-1); chr(2**70); chr('a'); ord('ab'); ord(1); ord(b'a'); ord(''); ascii('é🚀\ud800')
format(1, 1); format(Bad()); format([], 'x'); format(True); format(True, '>5'); format(None, ''); format(1, '1' * 30)
format(1, '.'); format(1, ',_'); format(1, 'dd'); format(2**70, 'c'); format(-1, 'c'); format(10**400, 'f')
'{a}'.format(); '{}{0}'.format(1); '{0}{}'.format(1); '{}'.format_map({}); '{a.real}{b[k]}'.format_map({'a': 1, 'b': {'k': 2}})
'{:{:{}}}'.format(1, 2, 3); '{:{w}.{p}f}'.format(1.25, w=7, p=1); '{!x}'.format(1); '{0.}'.format(1)
'%d' % 'a'; '%x' % 1.5; '%f' % 'a'; '%' % (); '%s' % (); '' % 1; '' % {}; '%(a)s' % 1; '%(a' % {}; '%y' % 1; '%*d' % ('a', 1)
'%(a)s %(b)05.1f %%' % {'a': (), 'b': 2}; '%*.*f|%-*d|' % (8, 2, 1, -4, 7); '%c' % 'ab'; '%c' % 1.5; b'%s' % 'a'; b'%c' % 256
"""

for line in CASES.strip().splitlines():
    for case in line.split('; '):
        try:
            print(case, '->', ascii(eval(case)))
        except Exception as error:
            print(case, '->', type(error).__name__, error)
