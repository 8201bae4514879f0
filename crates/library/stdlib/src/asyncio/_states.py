"""As much of `enum` as the private states of timeouts and barriers need."""


class Enum:
    def __init__(self, value: object) -> None:
        self.value = value

    def __init_subclass__(cls) -> None:
        for name, value in list(vars(cls).items()):
            if name.isupper():
                setattr(cls, name, cls(value))
