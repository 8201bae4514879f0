import array
import struct


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


data = bytearray(range(12))
with memoryview(data) as view:
    view[1] = 200
    view[4:8] = view[2:6]
    view[::-4] = b'xyz'
    print(data, view[-1], view[3:9:2].tolist(), view[::-1].hex(), view == data, list(view[:2]), view.index(200))
    attempt(lambda: data.append(1))
    attempt(lambda: view.__setitem__(0, 256))
    attempt(lambda: view.__setitem__(slice(2), b'a'))
    attempt(lambda: hash(view))
    attempt(lambda: view[12])
    attempt(lambda: b''.join([view[::2].toreadonly().cast('B')]))
    grid = view.cast('h', [2, 3])
    grid[1, 2] = -2
    print(grid.tolist(), grid.shape, grid.strides, grid.nbytes, grid[0, 1], grid[1:].tobytes(), grid.f_contiguous)
    struct.pack_into('>H', view[2:], -2, 258)
    grid.release()
attempt(lambda: view[0])
data.append(1)
print(data, hash(memoryview(b'ab')) == hash(b'ab'), bytes(memoryview(b'abcd')[::2]), str(memoryview(b'ab'), 'ascii'))


class Wrapper:
    def __buffer__(self, flags):
        return memoryview(b'inner')


print(bytes(Wrapper()), b'an inner one'.find(Wrapper()))

numbers = array.array('h', (n * n for n in range(5)))
numbers.extend([-1])
numbers[::2] = array.array('h', [7, 8, 9])
del numbers[1]
numbers.insert(0, 300)
print(numbers, numbers.pop(), numbers.tobytes(), numbers[::-1], numbers + numbers[:1], numbers.index(8), numbers < numbers * 2)
print(memoryview(numbers).tolist(), memoryview(numbers).format, array.array('f', [0.1]), array.array('w', 'é🚀').tounicode())
attempt(lambda: numbers.append(1 << 15))
attempt(lambda: numbers.append(1.5))
attempt(lambda: array.array('x'))
attempt(lambda: numbers.frombytes(b'a'))

record = struct.Struct('<2hd3s')
packed = record.pack(1, -2, 0.5, b'abcd')
print(record, record.size, list(record.iter_unpack(packed * 2)), struct.unpack_from('h', packed, 2), struct.calcsize('bq?'))
attempt(lambda: record.unpack(b''))
attempt(lambda: record.pack(1))
attempt(lambda: record.unpack_from(packed, 1))
