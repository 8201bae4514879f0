//! `typing`, as far as annotations need it. The rest is CPython's module, which loads when something needs it.
//!
//! Until then `List`, `List[int]` and their like are stand-ins that record what they were made from. When CPython's
//! module loads, it turns each stand-in into the real thing in place, so a program never holds two versions of one.

use std::cell::RefCell;

use montane_vm::prelude::objects::{GenericAlias, Union, arguments_of, new_class};
use montane_vm::prelude::*;

const LIBRARY: &str = "_library_typing";
/// A program that makes more stand-ins than this gets the real ones, which are not kept forever.
const MAX_STAND_INS: usize = 200;

const PARAMETERS: &[&str] = &[
    "Generic",
    "NoDefault",
    "ParamSpec",
    "ParamSpecArgs",
    "ParamSpecKwargs",
    "TypeAliasType",
    "TypeVar",
    "TypeVarTuple",
];
#[rustfmt::skip]
const IN_PYTHON: &[&str] = &[
    "__all__", "Annotated", "AnyStr", "AsyncContextManager", "BinaryIO", "ByteString", "Concatenate", "ContextManager",
    "ForwardRef", "IO", "Match", "NamedTuple", "NewType", "NotRequired", "Pattern", "Protocol", "ReadOnly", "Required",
    "SupportsAbs", "SupportsBytes", "SupportsComplex", "SupportsFloat", "SupportsIndex", "SupportsInt", "SupportsRound",
    "TextIO", "TypeGuard", "TypeIs", "TypedDict", "Unpack", "assert_never", "assert_type", "clear_overloads",
    "dataclass_transform", "evaluate_forward_ref", "final", "get_args", "get_origin", "get_overloads",
    "get_protocol_members", "get_type_hints", "is_protocol", "is_typeddict", "no_type_check", "no_type_check_decorator",
    "overload", "override", "reveal_type", "runtime_checkable", "T", "KT", "VT", "T_co", "V_co", "VT_co", "T_contra", "CT_co",
    "EXCLUDED_ATTRIBUTES", "_AnnotatedAlias", "_BaseGenericAlias", "_CallableGenericAlias", "_ConcatenateGenericAlias",
    "_Final", "_GenericAlias", "_LiteralGenericAlias", "_ProtocolMeta", "_SpecialForm", "_SpecialGenericAlias",
    "_TypedDictMeta", "_UnionGenericAlias", "_cleanups", "_eval_type", "_get_protocol_attrs", "_overload_registry", "_tp_cache", "_type_check",
    "_type_repr",
];

module!(TYPING = ModuleDef::new("typing").lazy(&[("_typing", PARAMETERS), (LIBRARY, IN_PYTHON)]));
class!(ANY_META(TYPE): Type = ClassDef::new("typing._AnyMeta").subclassable().weak());
class!(
    /// The base of the class of stand-ins, which has to be a Python class for them to change it.
    STAND_IN(OBJECT): Object = ClassDef::new("typing._StandIn").subclassable().hidden()
);

/// What may stand between the brackets of a stand-in.
#[derive(Clone, Copy)]
enum Takes {
    Nothing,
    Types(usize),
    /// `ClassVar` and `Final`, which cannot be arguments themselves.
    Qualified,
    Optional,
    Tuple,
    Callable,
    Literals,
}

#[derive(Clone, State)]
struct StandIn {
    object: Value,
    name: Ref<Str>,
    item: Option<Value>,
}

#[derive(Default, State)]
struct StandIns(RefCell<HeapVec<StandIn>>);

class!(STAND_INS: StandIns = ClassDef::new("@typing.stand_ins").hidden());

fn own(vm: &mut Vm, name: &Ref<Str>) -> PyResult<Value> {
    TYPING.resolve(vm, name).map(Option::unwrap_or_default)
}

fn library(vm: &Vm) -> Option<Value> {
    vm.loaded_module(s!("_library_typing"))
}

fn stand_in(vm: &Vm, object: &Value) -> Option<StandIn> {
    vm.existing_state::<StandIns>()?.0.borrow().iter().find(|known| known.object.is(object)).cloned()
}

fn new_stand_in(vm: &mut Vm, name: &Ref<Str>, item: Option<Value>) -> PyResult<Value> {
    let class = own(vm, s!("_LazyForm"))?.into_ref().unwrap_or_else(|_| Ref::clone(&STAND_IN));
    let object = Value::from(Ref::with_class(&class, Object)?);
    vm.state::<StandIns>().0.borrow_mut().add(StandIn { object: object.clone(), name: name.clone(), item })?;
    Ok(object)
}

fn form(vm: &mut Vm, name: &Ref<Str>) -> PyResult<Value> {
    match library(vm) {
        Some(library) => vm.get_attr(&library, name),
        None => new_stand_in(vm, name, None),
    }
}

/// Loads CPython's module, which makes `this` real.
fn realize(vm: &mut Vm, this: &Value) -> PyResult<()> {
    vm.import_module(LIBRARY)?;
    if this.is_instance(&STAND_IN) { Err(runtime_error!("the typing module is not fully loaded")) } else { Ok(()) }
}

/// Whether `typing` would take the value as a type argument just as it is.
fn is_plain_type(vm: &Vm, value: &Value) -> bool {
    let is_generic_itself = |class: &Ref<Type>| *class.name() == *"Generic";
    let is_form = |form: StandIn| match takes(&form.name) {
        Takes::Qualified => false,
        Takes::Optional | Takes::Literals => form.item.is_some(),
        _ => true,
    };
    value.is_none()
        || value.downcast::<Type>().is_some_and(|class| !is_generic_itself(class))
        || value.downcast::<GenericAlias>().is_some()
        || value.exact::<Union>().is_some()
        || value.class().lookup(s!("__constraints__")).is_some()
        || stand_in(vm, value).is_some_and(is_form)
}

/// Whether subscripting is sure to succeed, and so can wait.
fn accepts(vm: &Vm, takes: Takes, item: &Value) -> bool {
    // A forward reference can wait too, if it plainly compiles.
    let is_name = |it: &Value| it.exact::<Str>().is_some_and(|it| montane_text::unicode::is_identifier(it.as_bytes()));
    let all_types = |types: &[Value]| types.iter().all(|it| is_plain_type(vm, it) || is_name(it));
    match (takes, &arguments_of(item)[..]) {
        (Takes::Types(count), args) => args.len() == count && all_types(args),
        (Takes::Qualified, _) => is_plain_type(vm, item),
        (Takes::Tuple, [args @ .., last]) => {
            all_types(args) && (is_plain_type(vm, last) || (!args.is_empty() && last.is(&Value::ellipsis())))
        }
        (Takes::Callable, [args, result]) => {
            is_plain_type(vm, result)
                && (args.is(&Value::ellipsis()) || args.exact::<List>().is_some_and(|it| all_types(&it.items())))
        }
        (Takes::Literals, args) => args.iter().all(|it| {
            it.exact::<Str>().is_some() || it.as_small_int().is_some() || it.as_bool().is_some() || it.is_none()
        }),
        _ => false,
    }
}

fn subscript(vm: &mut Vm, this: &Value, item: &Value) -> PyResult<Option<Value>> {
    let Some(StandIn { name, item: None, .. }) = stand_in(vm, this) else { return Ok(None) };
    let (takes, known) = (takes(&name), vm.state::<StandIns>().0.borrow().clone());
    if matches!(takes, Takes::Optional) && is_plain_type(vm, item) {
        return Union::of(vm, &[item.clone(), Value::none()]).map(Some);
    }
    vm.charge(known.len() + arguments_of(item).len())?;
    if known.len() >= MAX_STAND_INS || !accepts(vm, takes, item) {
        return Ok(None);
    }
    let item = frozen(item)?;
    for other in known.into_iter().filter(|other| other.name.equals(&name)) {
        if other.item.is_some_and(|other| are_alike(&other, &item, 0)) {
            return Ok(Some(other.object));
        }
    }
    new_stand_in(vm, &name, Some(item)).map(Some)
}

/// The item, with a copy of the list of a `Callable`'s parameters.
fn frozen(item: &Value) -> PyResult<Value> {
    match item.exact::<Tuple>().map(|item| &item[..]) {
        Some([first, result]) if let Some(list) = first.exact::<List>() => {
            Ok((List::from_slice(&list.items())?, result).into())
        }
        _ => Ok(item.clone()),
    }
}

/// Whether two items are plainly the same.
fn are_alike(left: &Value, right: &Value, depth: usize) -> bool {
    const MAX_DEPTH: usize = 2;
    let all_alike = |a: &[Value], b: &[Value]| {
        depth < MAX_DEPTH && a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_alike(a, b, depth + 1))
    };
    left.is(right)
        || left.exact::<Tuple>().zip(right.exact::<Tuple>()).is_some_and(|(a, b)| all_alike(a, b))
        || left.exact::<Union>().zip(right.exact::<Union>()).is_some_and(|(a, b)| all_alike(&a.args, &b.args))
}

/// Whether an annotation is `ClassVar` or `ClassVar[...]`.
pub fn is_class_var(vm: &mut Vm, annotation: &Value) -> PyResult<bool> {
    if annotation.downcast::<Type>().is_some() {
        return Ok(false);
    }
    let Some(library) = library(vm) else {
        return Ok(stand_in(vm, annotation).is_some_and(|it| *it.name == *"ClassVar"));
    };
    let class_var = vm.get_attr(&library, s!("ClassVar"))?;
    Ok(annotation.is(&class_var)
        || vm.call_method(&library, s!("get_origin"), std::slice::from_ref(annotation))?.is(&class_var))
}

macro_rules! realizing {
    ($($method:ident $name:literal),*) => {
        #[members(STAND_IN)]
        impl Realizing {$(
            fn $method(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
                realize(vm, this)?;
                vm.start_special_with(this, s!($name), args).unwrap_or(Ok(Flow::ready(Value::not_implemented())))
            }
        )*}
    };
}

realizing!(
    __repr__ "__repr__", __hash__ "__hash__", __call__ "__call__", __dir__ "__dir__", __setattr__ "__setattr__",
    __reduce_ex__ "__reduce_ex__", __instancecheck__ "__instancecheck__", __subclasscheck__ "__subclasscheck__"
);

#[members(STAND_IN)]
impl StandInMethods {
    fn __getitem__(vm: &mut Vm, this: &Value, item: &Value) -> Step {
        match subscript(vm, this, item)? {
            Some(result) => Ok(Flow::ready(result)),
            None => realize(vm, this).and_then(|()| vm.start_get_item(this, item)),
        }
    }

    fn __getattr__(vm: &mut Vm, this: &Value, name: &Ref<Str>) -> Step {
        realize(vm, this)?;
        vm.start_get_attr(this, name)
    }

    fn __iter__(vm: &mut Vm, this: &Value) -> Step {
        realize(vm, this)?;
        vm.start_iter(this)
    }

    /// Only subscripts of one form can be equal without being the same.
    fn __eq__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
        let subscripted = |value| stand_in(vm, value).filter(|it| it.item.is_some());
        match (subscripted(this), subscripted(other)) {
            _ if this.is(other) => Ok(Flow::ready(true)),
            (Some(left), Some(right)) if left.name.equals(&right.name) => {
                realize(vm, this).and_then(|()| vm.start_compare(CompareOp::Eq, this, other))
            }
            _ => Ok(Flow::ready(Value::not_implemented())),
        }
    }

    fn __or__(vm: &mut Vm, this: Value, other: Value) -> PyResult<Value> {
        Union::of(vm, &[this, other])
    }

    fn __ror__(vm: &mut Vm, this: Value, other: Value) -> PyResult<Value> {
        Union::of(vm, &[other, this])
    }
}

macro_rules! forms {
    ($($takes:expr => $($name:ident $text:literal)*;)*) => {
        fn takes(name: &Str) -> Takes {
            match name.as_str() {
                $(Some($($text)|*) => $takes,)*
                _ => Takes::Nothing,
            }
        }

        #[members(TYPING)]
        impl Forms {$($(
            #[constant]
            fn $name(vm: &mut Vm) -> PyResult<Value> {
                form(vm, s!($text))
            }
        )*)*}
    };
}

forms! {
    Takes::Nothing => Hashable "Hashable" LiteralString "LiteralString" Never "Never" NoReturn "NoReturn" Sized "Sized"
        TypeAlias "TypeAlias";
    Takes::Types(1) => AbstractSet "AbstractSet" AsyncIterable "AsyncIterable" AsyncIterator "AsyncIterator"
        Awaitable "Awaitable" Collection "Collection" Container "Container" Counter "Counter" Deque "Deque"
        FrozenSet "FrozenSet" Iterable "Iterable" Iterator "Iterator" KeysView "KeysView" List "List"
        MappingView "MappingView" MutableSequence "MutableSequence" MutableSet "MutableSet" Reversible "Reversible"
        Sequence "Sequence" Set "Set" Type "Type" ValuesView "ValuesView";
    Takes::Types(2) => AsyncGenerator "AsyncGenerator" ChainMap "ChainMap" DefaultDict "DefaultDict" Dict "Dict"
        ItemsView "ItemsView" Mapping "Mapping" MutableMapping "MutableMapping" OrderedDict "OrderedDict";
    Takes::Types(3) => Coroutine "Coroutine" Generator "Generator";
    Takes::Qualified => ClassVar "ClassVar" Final "Final";
    Takes::Optional => Optional "Optional";
    Takes::Tuple => Tuple "Tuple";
    Takes::Callable => Callable "Callable";
    Takes::Literals => Literal "Literal";
}

fn is_any(vm: &mut Vm, class: &Value) -> PyResult<bool> {
    Ok(own(vm, s!("Any"))?.is(class))
}

#[members(ANY_META)]
impl AnyMethods {
    fn __repr__(vm: &mut Vm, this: &Ref<Type>) -> PyResult<String> {
        let name = objects::dotted_name(this);
        Ok(if is_any(vm, this.as_value())? { name } else { format!("<class '{name}'>") })
    }

    fn __instancecheck__(vm: &mut Vm, this: &Value, obj: &Value) -> PyResult<bool> {
        if is_any(vm, this)? {
            Err(type_error!("typing.Any cannot be used with isinstance()"))
        } else {
            vm.is_real_instance(obj, this)
        }
    }

    fn __call__(vm: &mut Vm, this: &Ref<Type>, args: Args<'_>) -> Step {
        if is_any(vm, this.as_value())? {
            Err(type_error!("Any cannot be instantiated"))
        } else {
            vm.start_construct(this, args)
        }
    }
}

fn class_named(vm: &mut Vm, metaclass: &Ref<Type>, name: &Ref<Str>, base: &'static Class) -> PyResult<Ref<Type>> {
    let mut namespace = Table::default();
    namespace.set_name(s!("__module__"), s!("typing").into())?;
    new_class(vm, metaclass, name, &tuple![base], namespace)
}

#[members(TYPING)]
impl Functions {
    #[constant]
    fn Any(vm: &mut Vm) -> PyResult<Ref<Type>> {
        class_named(vm, &ANY_META, s!("Any"), &OBJECT)
    }

    #[constant]
    #[name("Self")]
    fn own_type(vm: &mut Vm) -> PyResult<Value> {
        form(vm, s!("Self"))
    }

    #[constant]
    fn Text() -> &'static Class {
        &STR
    }

    #[constant]
    fn TYPE_CHECKING() -> bool {
        false
    }

    /// Packages that extend `typing` use its private names, all of which are in CPython's module.
    fn __getattr__(vm: &mut Vm, name: &Ref<Str>) -> PyResult<Value> {
        let is_private = matches!(name.as_bytes(), [b'_', second, ..] if *second != b'_');
        let library = is_private.then(|| vm.import_module(LIBRARY)).transpose()?;
        let found = library.map(|library| vm.find_attr(&library, name)).transpose()?.flatten();
        found.ok_or_else(|| TYPING.no_attribute(vm, name))
    }

    fn _idfunc(x: Value) -> Value {
        x
    }

    /// Cast a value to a type.
    fn cast(#[named] _typ: &Value, #[named] val: Value) -> Value {
        val
    }

    #[constant]
    fn _LazyForm(vm: &mut Vm) -> PyResult<Ref<Type>> {
        class_named(vm, &TYPE, s!("_LazyForm"), &STAND_IN)
    }

    /// Hands over the stand-ins, oldest first, as `(object, name[, item])`.
    fn _take_stand_ins(vm: &mut Vm) -> PyResult<Vec<Ref<Tuple>>> {
        let entry =
            |it: StandIn| Tuple::from_items([it.object, it.name.into()].into_iter().chain(it.item).collect::<Vec<_>>());
        vm.state::<StandIns>().0.take().into_iter().map(entry).collect()
    }

    /// Makes a stand-in a copy of the real object.
    fn _become(stand_in: &Value, real: &Value) -> PyResult<()> {
        let adopted = real
            .instance_dict()
            .is_some_and(|dict| stand_in.set_class(&real.class()) && stand_in.set_instance_dict(dict));
        if adopted { Ok(()) } else { Err(type_error!("a stand-in cannot become a '{}'", real.type_name())) }
    }
}
