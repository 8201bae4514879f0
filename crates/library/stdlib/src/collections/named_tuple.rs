//! `namedtuple`
//!
//! Its methods are native. Python source is generated only to word the error of a wrong call, or to show the
//! signature of `__new__`.

use montane_vm::prelude::objects::{CLASS_METHOD, Field, Method};
use montane_vm::prelude::sequence::Shown;
use montane_vm::prelude::*;

use super::COLLECTIONS;

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// The names of a class and its fields, which its methods share.
#[derive(State)]
struct Shape {
    name: Ref<Str>,
    fields: Ref<Tuple>,
    defaults: Slot<Option<Ref<Tuple>>>,
}

class!(SHAPE: Shape = ClassDef::new("@namedtuple.shape").hidden());

#[derive(Clone, Copy, PartialEq, Eq, State)]
enum Role {
    New,
    Make,
    Replace,
    Repr,
    AsDict,
    NewArgs,
}

impl Role {
    fn name(self) -> &'static Ref<Str> {
        [s!("__new__"), s!("_make"), s!("_replace"), s!("__repr__"), s!("_asdict"), s!("__getnewargs__")][self as usize]
    }
}

#[derive(State)]
struct TupleMethod {
    shape: Ref<Shape>,
    role: Role,
}

class!(TUPLE_METHOD: TupleMethod = ClassDef::new("collections._namedtuple_method").hidden().dict().weak());

impl Shape {
    fn names(&self) -> impl Iterator<Item = &Ref<Str>> {
        self.fields.iter().filter_map(Value::downcast)
    }

    fn parameters(&self) -> String {
        let names: Vec<_> = self.names().map(ToString::to_string).collect();
        names.join(", ") + if names.len() == 1 { "," } else { "" }
    }

    /// The items that a call gives the fields, unless it is wrong.
    fn bind(&self, vm: &mut Vm, args: Args<'_>) -> PyResult<Option<HeapVec<Value>>> {
        let (given, defaults) = (args.positional(), self.defaults.get().unwrap_or_else(Tuple::empty));
        vm.charge_items(self.fields.len() * (1 + args.keyword_names().len()))?;
        let (mut items, mut keywords_used) = (HeapVec::new(), 0);
        items.add_all(given)?;
        for (index, field) in self.names().enumerate().skip(given.len()) {
            let keyword = args.keywords().iter().find(|(name, _)| name.is(field) || name.equals(field));
            keywords_used += usize::from(keyword.is_some());
            let default = || defaults.get((index + defaults.len()).checked_sub(self.fields.len())?);
            let Some(item) = keyword.map(|(_, value)| value).or_else(default) else { return Ok(None) };
            items.add(item.clone())?;
        }
        Ok((items.len() == self.fields.len() && keywords_used == args.keyword_names().len()).then_some(items))
    }

    fn replace(&self, vm: &mut Vm, this: &Ref<Tuple>, changes: Keywords<'_>) -> Step {
        let (changes, mut items) = (changes.to_dict()?, HeapVec::new());
        vm.charge(this.len())?;
        for (name, item) in self.names().zip(this.iter()) {
            items.add(changes.table_mut().remove_name(name).unwrap_or_else(|| item.clone()))?;
        }
        if !changes.is_empty() {
            let names = vm.collect(changes.as_value())?.into();
            return Err(type_error!("Got unexpected field names: {}", vm.repr(&names)?));
        }
        vm.start_call_method(this.as_value(), s!("_make"), &[items.into()])
    }

    fn show(&self, vm: &mut Vm, this: &Ref<Tuple>) -> PyResult<Ref<Str>> {
        let mut shown = Shown::new(&format!("{}(", this.as_value().class().name()))?;
        for (index, (name, item)) in self.names().zip(this.iter()).enumerate() {
            shown.text(if index > 0 { ", " } else { "" })?;
            shown.str(vm, name)?;
            shown.text("=")?;
            shown.repr(vm, item)?;
        }
        shown.close(")")
    }

    fn to_dict(&self, vm: &mut Vm, this: &Tuple) -> PyResult<Ref<Dict>> {
        let dict = Dict::empty();
        vm.charge(this.len())?;
        self.names().zip(this.iter()).try_for_each(|(name, item)| dict.set_name(name, item)).map(|()| dict)
    }
}

#[derive(State)]
struct CheckLength(usize);

resumable!(CheckLength, "namedtuple.check_length");

impl Sequel for CheckLength {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let made = outcome?.value();
        match made.downcast::<Tuple>().map(|tuple| tuple.len()) {
            Some(len) if len != self.0 => Err(type_error!("Expected {} arguments, got {len}", self.0)),
            _ => Ok(Flow::ready(made)),
        }
    }
}

impl TupleMethod {
    /// `None` if the arguments do not fit.
    fn call(&self, vm: &mut Vm, first: &Value, args: Args<'_>) -> PyResult<Option<Flow>> {
        let (shape, class, tuple) = (&self.shape, first.downcast::<Type>(), first.downcast::<Tuple>());
        Ok(Some(match (self.role, class, tuple, args.values()) {
            (Role::New, Some(class), _, items) if !args.has_keywords() && items.len() == shape.fields.len() => {
                vm.charge_items(items.len())?;
                Flow::ready(Tuple::with_class(class, items)?)
            }
            (Role::New, Some(class), ..) => {
                return shape
                    .bind(vm, args)?
                    .map(|items| Tuple::with_class(class, &items).map(Flow::ready))
                    .transpose();
            }
            (Role::Make, Some(class), _, [iterable])
                if args.keyword_names().iter().all(|name| **name == *"iterable") =>
            {
                let step = Tuple::start_new(vm, class, iterable);
                vm.then(step, CheckLength(shape.fields.len()))?
            }
            (Role::Replace, _, Some(this), _) if args.positional().is_empty() => {
                shape.replace(vm, this, args.keywords())?
            }
            (Role::Repr, _, Some(this), []) => Flow::ready(shape.show(vm, this)?),
            (Role::AsDict, _, Some(this), []) => Flow::ready(shape.to_dict(vm, this)?),
            (Role::NewArgs, _, Some(this), []) => Flow::ready(Tuple::from_slice(this)?),
            _ => return Ok(None),
        }))
    }

    /// A Python function with the method's signature, and no effect.
    fn signature(this: &Ref<Self>, vm: &mut Vm) -> PyResult<Value> {
        let parameters = match this.role {
            Role::New => format!("_cls, {}", this.shape.parameters()),
            Role::Make => "cls, iterable".into(),
            Role::Replace => "self, /, **kwds".into(),
            _ => "self".into(),
        };
        let eval = BUILTINS.resolve(vm, s!("eval"))?.unwrap_or_default();
        let function = vm.call(&eval, &[format!("lambda {parameters}: None").into(), Dict::empty().into()])?;
        for name in [s!("__name__"), s!("__qualname__"), s!("__defaults__"), s!("__annotate__")] {
            if let Some(value) = vm.find_attr(this.as_value(), name)? {
                vm.set_attr(&function, name, value)?;
            }
        }
        Ok(function)
    }
}

#[members(TUPLE_METHOD)]
impl TupleMethodMembers {
    fn __call__(vm: &mut Vm, this: &Ref<TupleMethod>, args: Args<'_>) -> Step {
        if let Some(flow) = args.split_first().map_or(Ok(None), |(first, rest)| this.call(vm, first, rest))? {
            return Ok(flow);
        }
        let signature = TupleMethod::signature(this, vm)?;
        vm.call_with(&signature, args)?;
        Err(type_error!("{}() does not apply to its first argument", Self::__qualname__(this)))
    }

    fn __get__(this: &Ref<TupleMethod>, instance: Option<Value>, _owner: Option<&Value>) -> Value {
        instance
            .filter(|_| this.role != Role::New)
            .map_or_else(|| this.into(), |instance| Method::bind(this.into(), instance))
    }

    #[getter]
    fn __name__(this: &Ref<TupleMethod>) -> &'static Ref<Str> {
        this.role.name()
    }

    #[getter]
    fn __qualname__(this: &Ref<TupleMethod>) -> String {
        format!("{}.{}", this.shape.name, this.role.name())
    }

    #[getter]
    fn __defaults__(this: &Ref<TupleMethod>) -> Option<Ref<Tuple>> {
        this.shape.defaults.get().filter(|_| this.role == Role::New)
    }

    #[setter]
    fn set___defaults__(this: &Ref<TupleMethod>, value: Option<&Ref<Tuple>>) {
        this.shape.defaults.set(value.cloned());
    }

    #[getter]
    fn __wrapped__(vm: &mut Vm, this: &Ref<TupleMethod>) -> PyResult<Value> {
        TupleMethod::signature(this, vm)
    }

    #[getter]
    fn __annotations__(vm: &mut Vm, this: &Ref<TupleMethod>) -> Step {
        let signature = TupleMethod::signature(this, vm)?;
        vm.start_get_attr(&signature, s!("__annotations__"))
    }
}

/// A named tuple class, from names that are known to be good.
pub fn new_class(
    vm: &mut Vm,
    name: &Ref<Str>,
    fields: &Ref<Tuple>,
    defaults: Option<Ref<Tuple>>,
    module: Option<Value>,
) -> PyResult<Ref<Type>> {
    let shape = Ref::new(Shape { name: name.clone(), fields: fields.clone(), defaults: Slot::new(defaults.clone()) });
    let (field_defaults, defaults) = (Dict::empty(), defaults.unwrap_or_else(Tuple::empty));
    let optional = shape.names().skip(fields.len().saturating_sub(defaults.len()));
    optional.zip(defaults.iter()).try_for_each(|(field, default)| field_defaults.set_name(field, default))?;

    let method = |role| Value::from(Ref::new(TupleMethod { shape: shape.clone(), role }));
    let (mut namespace, replace) = (Table::default(), method(Role::Replace));
    let entries = [
        (s!("__doc__"), format!("{name}({})", shape.parameters()).into()),
        (s!("__slots__"), tuple![].into()),
        (s!("_fields"), fields.into()),
        (s!("_field_defaults"), field_defaults.into()),
        (s!("__new__"), method(Role::New)),
        (s!("_make"), vm.call(CLASS_METHOD.as_value(), &[method(Role::Make)])?),
        (s!("__replace__"), replace.clone()),
        (s!("_replace"), replace),
        (s!("__repr__"), method(Role::Repr)),
        (s!("_asdict"), method(Role::AsDict)),
        (s!("__getnewargs__"), method(Role::NewArgs)),
        (s!("__match_args__"), fields.into()),
    ];
    entries.into_iter().try_for_each(|(name, value)| namespace.set_name(name, value))?;
    for (index, field) in shape.names().enumerate() {
        namespace.set_name(field, Field::new(index, None).into())?;
    }
    module.map_or(Ok(()), |module| namespace.set_name(s!("__module__"), module))?;
    objects::new_class(vm, &TYPE, name, &tuple![&TUPLE], namespace)
}

/// Why a name will not do for a class or a field.
fn flaw(vm: &mut Vm, name: &Ref<Str>) -> PyResult<Option<&'static str>> {
    let is_identifier = vm.call_method(name.as_value(), s!("isidentifier"), &[])?.as_bool() == Some(true);
    Ok(match name.as_str().filter(|_| is_identifier) {
        None => Some("Type names and field names must be valid identifiers"),
        Some(name) => {
            KEYWORDS.split(' ').any(|word| word == name).then_some("Type names and field names cannot be a keyword")
        }
    })
}

fn field_flaw(vm: &mut Vm, name: &Ref<Str>, seen: &Set) -> PyResult<Option<&'static str>> {
    let is_duplicate = seen.contains(vm, name.as_value())?;
    seen.add(vm, name.as_value())?;
    let underscore = name.as_bytes().starts_with(b"_").then_some("Field names cannot start with an underscore");
    Ok(flaw(vm, name)?.or(underscore).or(is_duplicate.then_some("Encountered duplicate field name")))
}

#[members(COLLECTIONS)]
impl Factory {
    /// A new subclass of tuple whose items have names.
    fn namedtuple(
        vm: &mut Vm,
        #[named] typename: &Value,
        #[named] field_names: &Value,
        #[keyword]
        #[default(false)]
        rename: bool,
        #[keyword] defaults: Option<Items>,
        #[keyword] module: Option<Value>,
    ) -> PyResult<Ref<Type>> {
        let mut names = field_names.clone();
        if names.downcast::<Str>().is_some() {
            names = vm.call_method(&names, s!("replace"), &[",".into(), " ".into()])?;
            names = vm.call_method(&names, s!("split"), &[])?;
        }
        let (mut fields, name, seen) = (vm.collect(&names)?, vm.str(typename)?, Set::empty());
        if let Some(flaw) = flaw(vm, &name)? {
            return Err(value_error!("{flaw}: {}", vm.repr(name.as_value())?));
        }
        for (index, field) in fields.iter_mut().enumerate() {
            let text = vm.str(field)?;
            *field = match field_flaw(vm, &text, &seen)? {
                None => vm.intern(text).into(),
                Some(_) if rename => format!("_{index}").into(),
                Some(flaw) => return Err(value_error!("{flaw}: {}", vm.repr(text.as_value())?)),
            };
        }
        if defaults.as_ref().is_some_and(|defaults| defaults.0.len() > fields.len()) {
            return Err(type_error!("Got more default values than field names"));
        }
        let defaults = defaults.map(|defaults| Tuple::from_items(defaults.0)).transpose()?;
        new_class(vm, &name, &Tuple::from_items(fields)?, defaults, module)
    }
}
