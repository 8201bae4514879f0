import copy


class Name(str):
    def __str__(self):
        return 'shown'


class Raw(bytes):
    pass


class Growing(bytearray):
    pass


name = Name('abc')
name.note = 1
for result in name[:], name.strip(), name + '', name * 1, name.replace('x', 'y'), ''.join([name]), str.__str__(name):
    print(type(result).__name__, repr(result))
print(f'{name} {name:>5} {name!r}', '%s' % name, '{}'.format(name), name == 'abc', hash(name) == hash('abc'))
print(repr(Name(b'\xc3\xa9', 'utf-8')), type(copy.copy(name)).__name__, copy.deepcopy(name).note)
print(type(Raw.fromhex('61')).__name__, type(Raw(b'a').upper()).__name__, Raw(iter([1, 2])), Growing(b"'"), {b'a': 1}[Raw(b'a')])
print(copy.copy(Growing(b'ab')), [type(iter(text)).__name__ for text in ('a', 'é', b'a', bytearray())])

letters = iter('aéb')
print(next(letters), letters.__length_hint__(), list(copy.copy(letters)), list(letters), list(reversed('aé🚀')))
print('ΑΣ ΑΣ. Σ'.lower(), 'ﬁx ǆa'.title(), 'ßẞ'.casefold(), '²'.isdigit(), '²'.isdecimal(), '½'.isnumeric(), 'é1'.isidentifier())

queue = bytearray(range(10))
while len(queue) > 3:
    del queue[:3]
    queue.append(len(queue))
queue += queue[:2]
queue.extend(queue)
queue.insert(-1, 9)
queue *= 2
queue.reverse()
print(queue.pop(0), queue)
