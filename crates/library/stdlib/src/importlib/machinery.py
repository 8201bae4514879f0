"""What describes a module. The sandbox has no finders or loaders to customise."""

SOURCE_SUFFIXES = [".py"]
BYTECODE_SUFFIXES: list[str] = []
EXTENSION_SUFFIXES: list[str] = []


def all_suffixes() -> list[str]:
    return SOURCE_SUFFIXES + BYTECODE_SUFFIXES + EXTENSION_SUFFIXES


class ModuleSpec:
    def __init__(self, name: str, loader: object, *, origin: str | None = None, is_package: bool | None = None) -> None:
        self.name = name
        self.loader = loader
        self.origin = origin
        self.submodule_search_locations: list[str] | None = [] if is_package else None

    @property
    def parent(self) -> str:
        return self.name.rpartition(".")[0] if self.submodule_search_locations is None else self.name

    def __repr__(self) -> str:
        return f"ModuleSpec(name={self.name!r}, loader={self.loader!r}, origin={self.origin!r})"
