"""The node classes of `ast`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PyCF_ONLY_AST = 0x400
PyCF_TYPE_COMMENTS = 0x1000
PyCF_ALLOW_TOP_LEVEL_AWAIT = 0x2000
PyCF_OPTIMIZED_AST = 0x8400

# An indented class derives from the one above it. `@` gives a class a position; a field's type ends in `*` for a
# list and in `?` if it may be None.
_GRAMMAR = """\
mod
  Module body:stmt* type_ignores:type_ignore*
  Interactive body:stmt*
  Expression body:expr
  FunctionType argtypes:expr* returns:expr
stmt@
  FunctionDef name:str args:arguments body:stmt* decorator_list:expr* returns:expr? type_comment:str? type_params:type_param*
  AsyncFunctionDef name:str args:arguments body:stmt* decorator_list:expr* returns:expr? type_comment:str? type_params:type_param*
  ClassDef name:str bases:expr* keywords:keyword* body:stmt* decorator_list:expr* type_params:type_param*
  Return value:expr?
  Delete targets:expr*
  Assign targets:expr* value:expr type_comment:str?
  TypeAlias name:expr type_params:type_param* value:expr
  AugAssign target:expr op:operator value:expr
  AnnAssign target:expr annotation:expr value:expr? simple:int
  For target:expr iter:expr body:stmt* orelse:stmt* type_comment:str?
  AsyncFor target:expr iter:expr body:stmt* orelse:stmt* type_comment:str?
  While test:expr body:stmt* orelse:stmt*
  If test:expr body:stmt* orelse:stmt*
  With items:withitem* body:stmt* type_comment:str?
  AsyncWith items:withitem* body:stmt* type_comment:str?
  Match subject:expr cases:match_case*
  Raise exc:expr? cause:expr?
  Try body:stmt* handlers:excepthandler* orelse:stmt* finalbody:stmt*
  TryStar body:stmt* handlers:excepthandler* orelse:stmt* finalbody:stmt*
  Assert test:expr msg:expr?
  Import names:alias*
  ImportFrom module:str? names:alias* level:int?
  Global names:str*
  Nonlocal names:str*
  Expr value:expr
  Pass
  Break
  Continue
expr@
  BoolOp op:boolop values:expr*
  NamedExpr target:expr value:expr
  BinOp left:expr op:operator right:expr
  UnaryOp op:unaryop operand:expr
  Lambda args:arguments body:expr
  IfExp test:expr body:expr orelse:expr
  Dict keys:expr* values:expr*
  Set elts:expr*
  ListComp elt:expr generators:comprehension*
  SetComp elt:expr generators:comprehension*
  DictComp key:expr value:expr generators:comprehension*
  GeneratorExp elt:expr generators:comprehension*
  Await value:expr
  Yield value:expr?
  YieldFrom value:expr
  Compare left:expr ops:cmpop* comparators:expr*
  Call func:expr args:expr* keywords:keyword*
  FormattedValue value:expr conversion:int format_spec:expr?
  Interpolation value:expr str:object conversion:int format_spec:expr?
  JoinedStr values:expr*
  TemplateStr values:expr*
  Constant value:object kind:str?
  Attribute value:expr attr:str ctx:expr_context
  Subscript value:expr slice:expr ctx:expr_context
  Starred value:expr ctx:expr_context
  Name id:str ctx:expr_context
  List elts:expr* ctx:expr_context
  Tuple elts:expr* ctx:expr_context
  Slice lower:expr? upper:expr? step:expr?
expr_context
  Load
  Store
  Del
boolop
  And
  Or
operator
  Add
  Sub
  Mult
  MatMult
  Div
  Mod
  Pow
  LShift
  RShift
  BitOr
  BitXor
  BitAnd
  FloorDiv
unaryop
  Invert
  Not
  UAdd
  USub
cmpop
  Eq
  NotEq
  Lt
  LtE
  Gt
  GtE
  Is
  IsNot
  In
  NotIn
comprehension target:expr iter:expr ifs:expr* is_async:int
excepthandler@
  ExceptHandler type:expr? name:str? body:stmt*
arguments posonlyargs:arg* args:arg* vararg:arg? kwonlyargs:arg* kw_defaults:expr* kwarg:arg? defaults:expr*
arg@ arg:str annotation:expr? type_comment:str?
keyword@ arg:str? value:expr
alias@ name:str asname:str?
withitem context_expr:expr optional_vars:expr?
match_case pattern:pattern guard:expr? body:stmt*
pattern@
  MatchValue value:expr
  MatchSingleton value:object
  MatchSequence patterns:pattern*
  MatchMapping keys:expr* patterns:pattern* rest:str?
  MatchClass cls:expr patterns:pattern* kwd_attrs:str* kwd_patterns:pattern*
  MatchStar name:str?
  MatchAs pattern:pattern? name:str?
  MatchOr patterns:pattern*
type_ignore
  TypeIgnore lineno:int tag:str
type_param@
  TypeVar name:str bound:expr? default_value:expr?
  ParamSpec name:str default_value:expr?
  TypeVarTuple name:str default_value:expr?
"""
_POSITION = ("lineno", "col_offset", "end_lineno", "end_col_offset")


class AST:
    __module__ = "ast"
    _fields: tuple[str, ...] = ()
    _attributes: tuple[str, ...] = ()
    __match_args__: tuple[str, ...] = ()

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        name, fields = type(self).__name__, self._fields
        if len(args) > len(fields):
            most, plural = "at most " if fields else "", "" if len(fields) == 1 else "s"
            raise TypeError(f"{name} constructor takes {most}{len(fields)} positional argument{plural}")
        for field, value in zip(fields, args):
            if field in kwargs:
                raise TypeError(f"{name} got multiple values for argument '{field}'")
            setattr(self, field, value)
        vars(self).update(kwargs)
        for field, kind in getattr(self, "_field_types", {}).items():
            if field in vars(self):
                continue
            if getattr(kind, "__origin__", None) is list:
                setattr(self, field, [])
            elif kind is _classes["expr_context"]:
                setattr(self, field, _singletons["Load"])

    def __repr__(self) -> str:
        return _describe(self, 3)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), vars(self)

    def __replace__(self, /, **changes: Any) -> AST:
        known = {name: value for name, value in vars(self).items() if name in self._fields + self._attributes}
        return type(self)(**known | changes)


def _describe(value: object, depth: int) -> str:
    if isinstance(value, list):
        if len(value) > 2:
            return f"[{_describe(value[0], depth)}, ..., {_describe(value[-1], depth)}]"
        return f"[{', '.join([_describe(item, depth) for item in value])}]"
    if not isinstance(value, AST):
        return repr(value)
    fields = [f"{name}={_describe(getattr(value, name), depth - 1)}" for name in value._fields] if depth else ["..."]
    return f"{type(value).__name__}({', '.join(fields)})"


def _define() -> dict[str, Any]:
    classes: dict[str, Any] = {}
    declared: list[tuple[Any, dict[str, str]]] = []
    family = AST
    for line in _GRAMMAR.splitlines():
        name, *pairs = line.split()
        fields = {field: kind for field, _, kind in [pair.partition(":") for pair in pairs]}
        members: dict[str, Any] = {field: None for field, kind in fields.items() if kind.endswith("?")}
        members.update(__module__="ast", _fields=tuple(fields), __match_args__=tuple(fields))
        if name.endswith("@"):
            name = name[:-1]
            members.update(_attributes=_POSITION, end_lineno=None, end_col_offset=None)
        classes[name] = type(name, (family if line[0] == " " else AST,), members)
        family = family if line[0] == " " else classes[name]
        declared.append((classes[name], fields))
    kinds = classes | {"str": str, "int": int, "object": object}
    for suffix, wrap in ("*", lambda kind: list[kind]), ("?", lambda kind: kind | None):  # type: ignore[valid-type]
        kinds |= {name + suffix: wrap(kind) for name, kind in kinds.items() if name.islower() and name.isidentifier()}
    for cls, fields in declared:
        cls._field_types = {field: kinds[kind] for field, kind in fields.items()}
    return classes


_classes = _define()
_singletons = {name: cls() for name, cls in _classes.items() if not cls._fields and not cls._attributes}
globals().update(_classes)


def _build(steps: list[Any]) -> AST:
    """Runs the steps of the parser: a tuple makes a node, a list of one count makes a list, and the rest are values."""
    stack: list[Any] = []
    for step in steps:
        if type(step) is list:
            start = len(stack) - step[0]
            stack[start:] = [stack[start:]]
        elif type(step) is not tuple:
            stack.append(step)
        elif step[0] in _singletons:
            stack.append(_singletons[step[0]])
        else:
            node = object.__new__(_classes[step[0]])
            start = len(stack) - len(node._fields)
            vars(node).update(zip(node._fields + _POSITION, (*stack[start:], *step[1:])))
            stack[start:] = [node]
    root: AST = stack[0]
    return root
