"""Cooperative `super()` through a deep diamond of mixins, with class methods and static methods."""

ROUNDS = 60_000


class Base:
    made = 0

    def __init__(self, size):
        self.size = size

    def weight(self):
        return self.size

    @classmethod
    def of(cls, size):
        return cls(size)

    @staticmethod
    def limit(value):
        return value % 1013


class Padded(Base):
    def __init__(self, size):
        super().__init__(size + 1)
        self.padding = 2

    def weight(self):
        return super().weight() + self.padding


class Tagged(Base):
    def weight(self):
        return super().weight() + 1


class Sealed(Padded, Tagged):
    def weight(self):
        return self.limit(super().weight() * 3)


class Crate(Sealed):
    def __init__(self, size):
        super().__init__(size * 2)
        Base.made += 1


def main():
    total = 0
    for i in range(ROUNDS):
        for kind in (Padded, Sealed, Crate):
            box = kind.of(i)
            total += box.weight() + box.weight()
    print(total, Base.made)


main()
