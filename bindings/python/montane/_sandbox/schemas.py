"""JSON Schemas from Pydantic, with the keys that `montane-agent` reads to rebuild Python's types."""

from __future__ import annotations

import enum
import inspect
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue, JsonSchemaWarningKind
from pydantic_core import core_schema as core

_ENUM_BASES = {
    enum.StrEnum: "StrEnum",
    enum.IntFlag: "IntFlag",
    enum.IntEnum: "IntEnum",
    enum.Flag: "Flag",
    str: "str, Enum",
    int: "int, Enum",
    enum.Enum: "Enum",
}
_TABLES = ("numpy.ndarray", "pandas.DataFrame", "pandas.Series")
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


def name_inside(cls: type) -> str:
    """`Page[Order]` is `PageOrder`."""
    return "".join(letter for letter in cls.__name__ if letter.isalnum() or letter == "_")


def own_doc(cls: type) -> str:
    """The docstring of a class, unless it is inherited or was generated from its signature."""
    doc = inspect.cleandoc(vars(cls).get("__doc__") or "")
    return "" if doc.startswith(f"{cls.__name__}(") else doc


class _Generator(GenerateJsonSchema):
    def __init__(self, classes: dict[str, type]) -> None:
        super().__init__(by_alias=False)
        self._classes = classes

    def _marked(self, schema: JsonSchemaValue, cls: type, base: str) -> JsonSchemaValue:
        self._classes[name_inside(cls)] = cls
        marker = {"name": name_inside(cls), "id": str(id(cls)), "base": base}
        return {**schema, "description": own_doc(cls), "x-class": marker}

    def emit_warning(self, kind: JsonSchemaWarningKind, detail: str) -> None:
        if kind == "skipped-choice":
            raise TypeError(detail)

    def model_schema(self, schema: core.ModelSchema) -> JsonSchemaValue:
        made, base = super().model_schema(schema), "frozen" if schema["cls"].model_config.get("frozen") else "dataclass"
        return self._marked(made, schema["cls"], base) if "properties" in made else made

    def dataclass_schema(self, schema: core.DataclassSchema) -> JsonSchemaValue:
        base = "frozen" if schema["cls"].__dataclass_params__.frozen else "dataclass"
        return self._marked(super().dataclass_schema(schema), schema["cls"], base)

    def typed_dict_schema(self, schema: core.TypedDictSchema) -> JsonSchemaValue:
        made, cls = super().typed_dict_schema(schema), schema.get("cls")
        return made if cls is None or cls.__name__.startswith("__") else self._marked(made, cls, "TypedDict")

    def enum_schema(self, schema: core.EnumSchema) -> JsonSchemaValue:
        return self._enum(schema["cls"])

    def _enum(self, cls: type[enum.Enum]) -> JsonSchemaValue:
        values = [member.value for member in cls.__members__.values()]
        if not all(isinstance(value, str | int | float | None) for value in values):
            raise TypeError(f"the values of {cls.__name__} must be strings or numbers")
        base = next(name for base, name in _ENUM_BASES.items() if issubclass(cls, base))
        return self._marked({"enum": values, "x-members": list(cls.__members__)}, cls, base)

    def literal_schema(self, schema: core.LiteralSchema) -> JsonSchemaValue:
        members = [value for value in schema["expected"] if isinstance(value, enum.Enum)]
        if not members:
            return super().literal_schema(schema)
        classes = dict.fromkeys(type(member) for member in members)
        choices = [{**self._enum(cls), "x-only": [it.name for it in members if type(it) is cls]} for cls in classes]
        return {"anyOf": choices + [{"const": value} for value in schema["expected"] if type(value) not in classes]}

    def is_instance_schema(self, schema: core.IsInstanceSchema) -> JsonSchemaValue:
        name = f"{schema['cls'].__module__.partition('.')[0]}.{schema['cls'].__name__}"
        return {"type": "object", "format": name} if name in _TABLES else super().is_instance_schema(schema)

    def decimal_schema(self, schema: core.DecimalSchema) -> JsonSchemaValue:
        given: dict[str, Any] = dict(schema)
        bounds = {name: float(given[key]) for key, name in _BOUNDS.items() if key in given}
        return {"type": "string", "format": "decimal", **bounds}

    def bytes_schema(self, schema: core.BytesSchema) -> JsonSchemaValue:
        return {**super().bytes_schema(schema), "format": "binary"}

    def timedelta_schema(self, schema: core.TimedeltaSchema) -> JsonSchemaValue:
        return {"type": "string", "format": "duration"}

    def tuple_schema(self, schema: core.TupleSchema) -> JsonSchemaValue:
        return {**super().tuple_schema(schema), "x-container": "tuple"}

    def set_schema(self, schema: core.SetSchema) -> JsonSchemaValue:
        return {**super().set_schema(schema), "x-container": "set"}

    def frozenset_schema(self, schema: core.FrozenSetSchema) -> JsonSchemaValue:
        return {**super().frozenset_schema(schema), "x-container": "frozenset"}

    def dict_schema(self, schema: core.DictSchema) -> JsonSchemaValue:
        keys, values = (schema.get("keys_schema"), schema.get("values_schema"))
        return {
            "type": "object",
            "x-keys": self.generate_inner(keys) if keys else {},
            "additionalProperties": self.generate_inner(values) if values else True,
        }

    def get_default_value(self, schema: core.WithDefaultSchema) -> Any:
        factory: Any = schema.get("default_factory")
        return factory() if factory in (list, dict, set) else super().get_default_value(schema)


def schema_of(adapter: TypeAdapter[Any], mode: JsonSchemaMode, classes: dict[str, type]) -> JsonSchemaValue:
    """The schema of an annotation. The classes that it mentions are added to `classes`."""
    adapter.rebuild()
    return _Generator(classes).generate(adapter.core_schema, mode)
