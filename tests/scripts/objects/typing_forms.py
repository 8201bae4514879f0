import typing
from typing import Any, Callable, ClassVar, Dict, List, Literal, Optional, Tuple, Union

# These are made before anything needs the whole module, and must be the real objects afterwards.
early = [List[int], Dict[str, List[Any]], Optional[List['Node']], Callable[[int], None], Tuple[int, ...], Literal['a', 1],
         ClassVar[int], List[int] | None, Union[int, str, None], List]
print(early[0] is List[int], early[0] == List[str], Any, Optional[int], typing.cast(int, 'x'))
for form in early:
    print(form, typing.get_origin(form), typing.get_args(form), type(form).__name__)
print(early[0] == List[int], {early[0]: 1}[List[int]], List is typing.List, typing.get_origin(early[6]) is ClassVar)

T = typing.TypeVar('T', bound=int)


class Box(typing.Generic[T]):
    item: 'Optional[T]'


class Pair[K, V: (int, str) = int]:
    def swap[*Rest, **P](self) -> tuple[V, K]: ...


type Tree[X] = X | list[Tree[X]]
print(T, T.__bound__, T.__module__, Box[int], Box[int]().__orig_class__, typing.get_type_hints(Box), list[T][int], (T | None)[int])
print(Pair.__type_params__, Pair[str], Pair.__type_params__[1].__constraints__, Pair.swap.__type_params__, Pair.swap.__annotations__)
print(Tree, Tree.__value__, Tree[int], Tree | None, Tree.__module__)


class Row(typing.NamedTuple):
    x: int
    y: str = 'y'


class Movie(typing.TypedDict, total=False):
    title: typing.Required[str]
    year: int


@typing.runtime_checkable
class Closable(typing.Protocol):
    def close(self): ...


print(Row(1), Movie(title='t'), Movie.__required_keys__, isinstance((x for x in ()), Closable), isinstance(1, Closable))


@typing.runtime_checkable
class Sized(typing.Protocol):
    size: int


class File:
    def __init__(self):
        self.size = typing.NewType('Size', int)(3)


print(isinstance(File(), Sized), isinstance(1, Sized), File().size)
