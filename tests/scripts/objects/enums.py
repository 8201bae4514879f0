import enum


class Color(enum.Enum):
    RED = 1
    GREEN = enum.auto()
    CRIMSON = 1

    @classmethod
    def _missing_(cls, value):
        return cls.__members__.get(str(value).upper())


class Access(enum.IntFlag):
    READ = 1
    WRITE = 2


class Field(enum.StrEnum):
    name = enum.auto()
    value = enum.auto()


print(list(Color), Color(1), Color('green'), Color['CRIMSON'].name, Color.GREEN.value, {Color.RED: 1}[Color(1)], Color(Color.RED))
print(Access.READ | Access.WRITE, repr(Access(3)), Access.READ in Access(3), Field.name, Field.name.value, repr(Field('value')))
print(enum.Enum('Made', 'a b').b, hash(Color.RED) == hash('RED'), hasattr(Color, 'value'))
for action in (lambda: Color([]), lambda: setattr(Color.RED, 'value', 2), lambda: setattr(Color, 'RED', 2), lambda: Color.BLUE):
    try:
        action()
    except Exception as error:
        print(repr(error))
