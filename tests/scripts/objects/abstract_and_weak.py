import abc
import gc
import weakref
from collections.abc import Hashable, Iterable, Mapping, Sequence


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

    @property
    @abc.abstractmethod
    def name(self): ...


class Square(Shape):
    name = 'square'

    def area(self):
        return 1


try:
    Shape()
except TypeError as error:
    print(error)
print(Square().area(), sorted(Shape.__abstractmethods__), isinstance(1, Shape), Shape.register(int), isinstance(True, Shape))
print(isinstance([], Hashable), isinstance((), Sequence), isinstance({}, Mapping), isinstance(iter(''), Iterable))


@Sequence.register
class Two:
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return (1, 2)[index]


match Two():
    case [a, b]:
        print(a, b)

square = Square()
reference, proxy = weakref.ref(square, lambda _: print('gone')), weakref.proxy(square)
values, members = weakref.WeakValueDictionary(a=square), weakref.WeakSet([square])
print(reference() is square, weakref.ref(square) is weakref.ref(square), proxy.area(), isinstance(proxy, Square), len(members))
square.cycle = square
del square
gc.collect()
print(reference(), list(values), len(members))
try:
    proxy.area
except ReferenceError as error:
    print(error)
