"""Reading the subscripts of `einsum`. A label is a letter, or a negative number for an axis under the ellipsis."""

from functools import lru_cache
from operator import index
from typing import Any

type Labels = tuple[str | int, ...]

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_STRING = "einstein sum subscripts string"
_NO_ELLIPSIS = (
    "has more dimensions than subscripts given in einstein sum, but no '...' ellipsis provided to broadcast the extra "
    "dimensions."
)


def _spelled(sublist: Any) -> str:
    if not hasattr(sublist, "__iter__"):
        raise TypeError("the subscripts for each operand must be a list or a tuple")
    term = ""
    for label in sublist:
        if label is ...:
            if "." in term:
                raise ValueError("each subscripts list may have only one ellipsis")
            term += "..."
        elif isinstance(label, bool) or not hasattr(label, "__index__"):
            raise TypeError("each subscript must be either an integer or an ellipsis")
        elif not 0 <= index(label) < len(_LETTERS):
            raise ValueError("subscript is not within the valid range [0, 52)")
        else:
            term += _LETTERS[label]
    return term


def split_arguments(arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """The subscripts as a string, and the operands."""
    if not arguments:
        raise ValueError(
            f"must specify the {_STRING} and at least one operand, or at least one operand and its corresponding "
            "subscripts list"
        )
    if isinstance(arguments[0], (str, bytes)):
        if len(arguments) == 1:
            raise ValueError(f"must specify the {_STRING} and at least one operand")
        return arguments[0] if isinstance(arguments[0], str) else arguments[0].decode(), arguments[1:]
    if len(arguments) == 1:
        raise ValueError("must provide at least an operand and a subscripts list to einsum")
    subscripts = ",".join(map(_spelled, arguments[1::2]))
    return subscripts + ("->" + _spelled(arguments[-1]) if len(arguments) % 2 else ""), arguments[:-1:2]


def _parts(term: str, place: str) -> tuple[str, str, str]:
    """The letters before the ellipsis, the ellipsis if there is one, and the letters after it."""
    before, ellipsis, after = (part.replace(" ", "") for part in term.partition("..."))
    for character in before + after:
        if character == ".":
            raise ValueError(f"{_STRING} contains a '.' that is not part of an ellipsis ('...') in {place}")
        if character not in _LETTERS:
            raise ValueError(f"invalid subscript '{character}' in {_STRING}, subscripts must be letters")
    return before, ellipsis, after


def _operand_labels(term: str, number: int, ndim: int) -> Labels:
    before, ellipsis, after = _parts(term, f"operand {number}")
    spare = ndim - len(before) - len(after)
    if spare < 0:
        raise ValueError(f"{_STRING} contains too many subscripts for operand {number}")
    if spare and not ellipsis:
        raise ValueError(f"operand {_NO_ELLIPSIS}")
    return (*before, *range(-spare, 0), *after)


def _output_labels(term: str, used: list[str | int], spare: range) -> Labels:
    before, ellipsis, after = _parts(term, "the output")
    for letter in (letters := before + after):
        if letters.count(letter) > 1:
            raise ValueError(f"{_STRING} includes output subscript '{letter}' multiple times")
        if letter not in used:
            raise ValueError(f"{_STRING} included output subscript '{letter}' which never appeared in an input")
    if spare and not ellipsis:
        raise ValueError(f"output {_NO_ELLIPSIS}")
    return (*before, *spare, *after)


@lru_cache(256)
def parse(subscripts: str, ndims: tuple[int, ...]) -> tuple[list[Labels], Labels]:
    """The labels of each operand, and of the result."""
    inputs, dash, output = subscripts.partition("-")
    terms = inputs.split(",")
    if len(terms) != len(ndims):
        # numpy has the two words this way round.
        count = "more" if len(terms) > len(ndims) else "fewer"
        raise ValueError(f"{count} operands provided to einstein sum function than specified in the subscripts string")
    labels = [_operand_labels(term, number, ndims[number]) for number, term in enumerate(terms)]
    used = [label for operand in labels for label in operand]
    spare = range(min((label for label in used if isinstance(label, int)), default=0), 0)
    if not dash:
        return labels, (*spare, *(letter for letter in _LETTERS if used.count(letter) == 1))
    if not output.startswith(">"):
        raise ValueError("einstein sum subscript string does not contain proper '->' output specified")
    return labels, _output_labels(output[1:], used, spare)
