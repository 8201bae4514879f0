"""The `Element` of `xml.etree.ElementTree`: its rarer methods, on the `Node` of `_xml_tree`."""

import operator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Node: Any
    SubElement: Any
else:
    from _xml_tree import Node, SubElement

__all__ = ["Element", "SubElement"]
_factories: list[object] = [None, None]
_FALSE_WHEN_EMPTY = (
    "Testing an element's truth value will always return True in future versions.  "
    "Use specific 'len(elem)' or 'elem is not None' test instead."
)


def _checked(elements: Iterable[Any], complaint: str) -> list[Any]:
    try:
        iterator = iter(elements)
    except TypeError:
        raise TypeError(complaint) from None
    for element in (listed := list(iterator)):
        if not isinstance(element, Node):
            raise TypeError(f'expected an Element, not "{type(element).__name__}"')
    return listed


def _check_argument(element: object, which: str) -> None:
    if not isinstance(element, Node):
        raise TypeError(f"{which} must be xml.etree.ElementTree.Element, not {type(element).__name__}")


def _copied(value: object, memo: dict[int, Any]) -> Any:
    if value is None or type(value) is str:
        return value
    from copy import deepcopy

    return deepcopy(value, memo)


def _position(parent: Element, key: Any) -> int:
    if not hasattr(key, "__index__"):
        raise TypeError("element indices must be integers")
    if not -Node.__len__(parent) <= (index := operator.index(key)) < Node.__len__(parent):
        raise IndexError("child assignment index out of range")
    return index


class Element(Node):  # type: ignore[misc]
    __module__ = "xml.etree.ElementTree"
    __slots__ = ()

    def __repr__(self) -> str:
        return f"<Element {self.tag!r} at {id(self):#x}>"

    def __bool__(self) -> bool:
        import warnings

        warnings.warn(_FALSE_WHEN_EMPTY, DeprecationWarning, stacklevel=1)
        return bool(Node.__len__(self))

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, slice):
            self._children[key] = _checked(value, "assignment expects an iterable")
        else:
            position = _position(self, key)
            [self._children[position]] = _checked([value], "")

    def __delitem__(self, key: Any) -> None:
        del self._children[key if isinstance(key, slice) else _position(self, key)]

    def extend(self, elements: Iterable[Element], /) -> None:
        elements = _checked(elements, "'elements' must be an iterable")
        self._children.extend(elements)

    def insert(self, index: int, subelement: Element, /) -> None:
        _check_argument(subelement, "insert() argument 2")
        self._children.insert(index, subelement)

    def remove(self, subelement: Element, /) -> None:
        _check_argument(subelement, "remove() argument")
        try:
            self._children.remove(subelement)
        except ValueError:
            raise ValueError("Element.remove(x): element not found") from None

    def iterfind(self, path: str, namespaces: dict[str, str] | None = None) -> Any:
        from xml.etree import ElementPath

        return ElementPath.iterfind(self, path, namespaces)

    def makeelement(self, tag: object, attrib: dict[str, str], /) -> Element:
        if not isinstance(attrib, dict):
            raise TypeError(f"makeelement() argument 2 must be dict, not {type(attrib).__name__}")
        return Element(tag, attrib)

    def __copy__(self) -> Element:
        copy = Element(self.tag)
        copy.attrib, copy.text, copy.tail = self.attrib, self.text, self.tail
        copy._children.extend(self._children)
        return copy

    def __deepcopy__(self, memo: dict[int, Any], /) -> Element:
        copy = memo[id(self)] = Element(_copied(self.tag, memo))
        copy.text, copy.tail = _copied(self.text, memo), _copied(self.tail, memo)
        for key, value in Node.items(self):
            copy.set(key, _copied(value, memo))
        for child in self._children[:] if Node.__len__(self) else ():
            is_new = type(child) is Element and id(child) not in memo
            copy.append(child.__deepcopy__(memo) if is_new else _copied(child, memo))
        return copy

    def __getstate__(self) -> dict[str, Any]:
        children = self._children[:]
        return {"tag": self.tag, "_children": children, "attrib": self.attrib, "text": self.text, "tail": self.tail}

    def __setstate__(self, state: dict[str, Any], /) -> None:
        if type(state) is not dict:
            raise TypeError(f'Don\'t know how to unpickle "{state!r}" as an Element')
        if "tag" not in state:
            raise TypeError("tag may not be NULL")
        self.tag, self.text, self.tail = state["tag"], state.get("text"), state.get("tail")
        self._children[:] = _checked(state.get("_children", ()), "'_children' is not a list")
        self.attrib = state.get("attrib", {})


def _set_factories(comment: object, instruction: object, /) -> tuple[object, ...]:
    """Gives back the previous two. They are meant for a `TreeBuilder` in C: ElementTree's own does not need them."""
    previous, _factories[:] = tuple(_factories), (comment, instruction)
    return previous
