//! The names that [`Instr::Intrinsic`](crate::Instr::Intrinsic) calls, with their positional arguments.
//!
//! Dumps store these names, so none is ever removed or given another meaning.

/// `(name, fromlist, level)`: `__import__` with the globals of the calling frame. `fromlist` is a
/// tuple or `None`.
pub const IMPORT_NAME: &str = "import_name";
/// `(module, name)`: the attribute or submodule, or `ImportError`.
pub const IMPORT_FROM: &str = "import_from";
/// `(module, namespace)`: stores the public names in the mapping, or in the globals for `None`.
pub const IMPORT_STAR: &str = "import_star";

/// `(body, name, bases, keywords)`: runs a `class` statement. `bases` is a tuple and `keywords` a
/// dict or `None`. The function `body` takes the namespace and returns the `__class__` cell or `None`.
pub const BUILD_CLASS: &str = "build_class";

/// `(operator, left, right[, message])`: raises the `AssertionError` of a failed `assert`.
/// `operator` is the text of a single comparison, such as `"=="`; otherwise it is `None`, and `left`
/// is the false value.
pub const ASSERT_FAILED: &str = "assert_failed";
/// `(value)`: shows an expression statement of the interactive mode through `sys.displayhook`.
pub const PRINT_EXPRESSION: &str = "print_expression";

/// `(iterable)`: `type(iterable).__aiter__(iterable)`, which must have `__anext__`.
pub const ASYNC_ITER: &str = "async_iter";
/// `(iterator)`: `type(iterator).__anext__(iterator)`. A `GetAwaitable` follows.
pub const ASYNC_NEXT: &str = "async_next";
/// `(exception)`: whether it is a `StopAsyncIteration`.
pub const IS_STOP_ASYNC_ITERATION: &str = "is_stop_async_iteration";

/// `(exception, class)`: the tuple `(match, rest)` of an `except*` clause, with `None` for an empty
/// part. `exception` is `None` once nothing is left. A lone exception that matches is wrapped in a group.
pub const SPLIT_EXCEPTION_GROUP: &str = "split_exception_group";
/// `(original, raised)`: what leaves a `try` with `except*` clauses, or `None`. The list `raised`
/// holds what the clauses raised and then the unmatched rest, which may be `None`.
pub const MERGE_EXCEPTION_GROUP: &str = "merge_exception_group";

/// `(name)`: a `TypeVar` whose variance is inferred.
pub const TYPE_VAR: &str = "type_var";
/// `(name, evaluate_bound)`: the same, with a lazy bound.
pub const TYPE_VAR_WITH_BOUND: &str = "type_var_with_bound";
/// `(name, evaluate_constraints)`: the same, with lazy constraints.
pub const TYPE_VAR_WITH_CONSTRAINTS: &str = "type_var_with_constraints";
/// `(name)`: a `ParamSpec`.
pub const PARAM_SPEC: &str = "param_spec";
/// `(name)`: a `TypeVarTuple`.
pub const TYPE_VAR_TUPLE: &str = "type_var_tuple";
/// `(parameter, evaluate_default)`: gives a type parameter its lazy default, and returns the parameter.
pub const SET_TYPE_PARAM_DEFAULT: &str = "set_type_param_default";
/// `(type_params)`: `Generic[*type_params]`, the last base of a generic class.
pub const SUBSCRIPT_GENERIC: &str = "subscript_generic";
/// `(name, type_params, evaluate_value)`: a `TypeAliasType`. `type_params` is a tuple or `None`.
pub const TYPE_ALIAS: &str = "type_alias";

/// `()`: raises `NotImplementedError`, when an annotation function is asked for a format above 2.
pub const UNSUPPORTED_FORMAT: &str = "unsupported_format";
/// `(namespace)`: stores an empty `__annotations__` dict in the mapping, or in the globals for `None`,
/// unless there is one.
pub const SETUP_ANNOTATIONS: &str = "setup_annotations";

/// `(value, expression, conversion, format_spec)`: a `string.templatelib.Interpolation`.
/// `conversion` is `"s"`, `"r"`, `"a"` or `None`.
pub const BUILD_INTERPOLATION: &str = "build_interpolation";
/// `(strings, interpolations)`: a `string.templatelib.Template` of two tuples, the first one longer by one.
pub const BUILD_TEMPLATE: &str = "build_template";

/// `(sequence)`: its `len`, for the items that follow `*_` in a pattern.
pub const SEQUENCE_LENGTH: &str = "sequence_length";
