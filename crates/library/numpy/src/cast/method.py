"""One cast as an object, which numpy's private interface describes in terms of its C."""

from numpy import array, can_cast, dtype, empty, ndarray

_RULES = ("no", "equiv", "safe", "same_kind", "unsafe")
_KEEPS_VALUES = 64
_IMPOSSIBLE = -1

type _Resolution = tuple[int, tuple[dtype, dtype], int | None]


def _native(own: dtype) -> dtype:
    return own if own.isnative else own.newbyteorder("=")


def _view_offset(source: dtype, target: dtype) -> int | None:
    """Where in an item of `source` its value lies as one of `target` already, if it does."""
    if source.names is not None:
        if target.names is None:
            pairs = [(field, (target, 0)) for field in source.fields.values()]
        else:
            pairs = [(source.fields[old], target.fields[new]) for old, new in zip(source.names, target.names)]
        places = {old[1] - new[1] if _view_offset(old[0], new[0]) == 0 else None for old, new in pairs}
        return places.pop() if len(places) == 1 and len(pairs) == len(source.names) else None
    if target.names is not None:
        return None
    if source.shape or target.shape:
        return _view_offset(source.base, target.base) if source.itemsize == target.itemsize else None
    if source.kind in "Mm" and source.kind == target.kind and source == dtype(source.kind):
        return 0
    is_cut = target.kind == "V" or (target.kind in "SU" and source.str[:2] == target.str[:2])
    return 0 if source == target or (is_cut and not source.hasobject and target.itemsize <= source.itemsize) else None


class _BoundArrayMethod:
    def __init__(self, source: type, target: type) -> None:
        self._classes = (source, target)
        self._supports_unaligned = source._is_numeric and target._is_numeric

    def __repr__(self) -> str:
        return f"<np._BoundArrayMethod for dtypes {self._classes!r}>"

    def _default_for(self, source: dtype) -> dtype:
        wanted = self._classes[1]
        return _native(array(empty(0, source), wanted).dtype) if wanted._parametric else wanted()

    def _resolve_descriptors(self, dtypes: tuple[dtype, dtype | None], /) -> _Resolution:
        if type(dtypes) is not tuple or len(dtypes) != 2:
            raise TypeError("_resolve_descriptors() takes exactly one tuple with as many elements as the method takes")
        source, target = dtypes
        if type(source) is not self._classes[0] or not (target is None or type(target) is self._classes[1]):
            raise TypeError(f"input dtypes {dtypes!r} are not instances of {self._classes!r}")
        if target is None:
            if source.kind == "O" and self._classes[1]._parametric:
                raise TypeError(f"casting from object to the parametric DType {self._classes[1]!r} needs the items")
            target = self._default_for(source)
        if self._classes[0] is not self._classes[1] and self._supports_unaligned:
            source, target = _native(source), _native(target)
        level = next((level for level, rule in enumerate(_RULES) if can_cast(source, target, rule)), _IMPOSSIBLE)
        if level == _IMPOSSIBLE:
            return level, (source, target), None
        return (
            level | (_KEEPS_VALUES if self._supports_unaligned else 0),
            (source, target),
            _view_offset(source, target),
        )

    def _simple_strided_call(self, arrays: tuple[ndarray, ndarray], /) -> None:
        if type(arrays) is not tuple or [type(each) for each in arrays] != [ndarray, ndarray]:
            raise TypeError("_simple_strided_call() takes exactly one tuple of two NumPy arrays")
        source, target = arrays
        self._resolve_descriptors((source.dtype, target.dtype))
        if source.ndim != 1 or source.shape != target.shape:
            raise ValueError("All arrays must have one dimension and the same length.")
        target[...] = source


def _get_castingimpl(source: type, target: type, /) -> _BoundArrayMethod:
    return _BoundArrayMethod(source, target)
