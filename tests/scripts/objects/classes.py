import copy
import types


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(f'{type(error).__name__}: {error}')


class A:
    """Doc."""

    def who(self):
        return ['A']

    def __init_subclass__(cls, tag=None, **rest):
        super().__init_subclass__(**rest)
        cls.tag = tag


class B(A, tag='b'):
    def who(self):
        return ['B', *super().who()]


class C(A):
    def who(self):
        return ['C', *super(C, self).who()]


class D(B, C):
    def who(self):
        return ['D', *super().who()]


print(D().who(), D.__mro__, D.__bases__, D.__base__, A.__subclasses__(), B.tag, D.tag, A.__doc__, B.__doc__)
print(list(A.__dict__), sorted(set(dir(D())) - set(dir(object))), dir(object))
attempt(lambda: type('X', (A, B), {}))
attempt(lambda: type('X', (A, A), {}))
attempt(lambda: type('X', (int, str), {}))
attempt(lambda: type('X', (bool,), {}))
attempt(lambda: type('X', (A,), {}, other=1))
attempt(lambda: type(1, 2))
attempt(lambda: A(1))
attempt(lambda: object.__new__(int))
attempt(lambda: super(B, 1))
attempt(lambda: super())
attempt(lambda: format(A(), 'x'))
attempt(lambda: setattr(int, 'x', 1))
attempt(lambda: setattr(A(), '__class__', int))
print(super(B, D()), super(B).__thisclass__)


class Meta(type):
    @classmethod
    def __prepare__(cls, name, bases, **options):
        return {'options': options}

    def __new__(cls, name, bases, namespace, **options):
        return super().__new__(cls, name, bases, namespace)

    def __init__(cls, name, bases, namespace, **options):
        cls.made = name

    def __call__(cls, *args):
        return 'called', super().__call__(*args).made

    def __len__(cls):
        return 3


class Made(metaclass=Meta, size=2):
    pass


print(Made.options, Made(), len(Made), type(Made))
attempt(lambda: type('X', (Made, type('Other', (type,), {})('Y', (), {})), {}))


class Slots:
    __slots__ = ('b', '__hidden', 'a')

    def __init__(self):
        self.a = self.__hidden = 1


slots = Slots()
print(Slots.a, slots._Slots__hidden, slots.__getstate__(), copy.copy(slots).a)
attempt(lambda: slots.b)
attempt(lambda: setattr(slots, 'c', 1))
attempt(lambda: vars(slots))
attempt(lambda: type('X', (), {'__slots__': ['a'], 'a': 1}))
attempt(lambda: type('X', (), {'__slots__': ['1']}))
attempt(lambda: type('X', (int,), {'__slots__': ['a']}))


class Named:
    def __set_name__(self, owner, name):
        if name == 'bad':
            raise ValueError(name)
        self.name = f'{owner.__name__}.{name}'

    def __get__(self, instance, owner):
        return self.name


class Holder:
    first = Named()

    @property
    def size(self):
        """The size."""
        return self._size

    @size.setter
    def size(self, size):
        self._size = size * 2

    @classmethod
    def make(cls, *, flag: bool = True) -> 'Holder':
        return cls.__name__

    @staticmethod
    def plain(x, y=2):
        return x + y


holder = Holder()
holder.size = 2
print(holder.first, holder.size, vars(holder), Holder.size.__doc__, Holder.size.__name__, holder.make(), holder.plain(1))
print(Holder.make, Holder.make == holder.make, Holder.__dict__['make'].__name__, Holder.make.__annotations__)
print(Holder.plain.__defaults__, Holder.make.__kwdefaults__, Holder.plain.__code__.co_varnames, Holder.plain.__module__)
attempt(lambda: delattr(holder, 'size'))
try:
    type('X', (), {'bad': Named()})
except ValueError as error:
    print(error.__notes__)

D.__bases__ = (C, B)
print(D().who())
holder.__class__ = A
print(holder.who(), holder.__dict__)
print(len, [].append.__qualname__, str.join, int.__add__, type(len), len.__module__, dict.fromkeys.__self__)
print(list[int], dict[str, list[int | None]], (int | str | int).__args__, int | str == str | int, isinstance(1, str | int))
print(tuple[()], tuple[int, ...], list[int]([1]), list[int].__origin__, type('X', (), {}) | None)
attempt(lambda: isinstance([], list[int]))
attempt(lambda: int | 'str')
space = types.SimpleNamespace({'a': 1}, b=[2])
space.c = space
print(space, copy.replace(types.SimpleNamespace(a=1), b=2), types.SimpleNamespace(a=1) == types.SimpleNamespace(a=1))


class Annotated:
    size = int
    x: size
    y: 'Later'


print(Annotated.__annotations__, Holder.__annotations__, types.new_class('N', (list[int],)).__orig_bases__)
