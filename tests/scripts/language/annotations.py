def f(a: Later, /, b: int = 1, *c: str, d: list[int], **e: bytes) -> None: ...


class Later:
    Alias = int
    a: Alias
    __b: str = ''
    if not __name__:
        c: float

    def method[T: Alias, *Ts, **P](self, x: T) -> Alias: ...


class Box[T = str]: ...


type Tree[T] = T | list[Tree[T]]
print(f.__annotations__, Later.__annotations__, Later.method.__annotations__)
print(Later.method.__type_params__, Later.method.__type_params__[0].__bound__)
print(Box.__type_params__[0].__default__, Box.__orig_bases__, Tree.__value__)
namespace = {}
exec('from __future__ import annotations\nx: dict[ str,"a" ]|None\ndef g(a: A.b[1,]): ...', namespace)
print(namespace['__annotations__'], namespace['g'].__annotations__)
