//! `__array_function__`, by which other classes take over numpy's functions. The full search is in `dispatch.py`: this
//! side sees quickly that nearly every call needs none.

use crate::prelude::objects::{Method, Native};
use crate::prelude::*;
use crate::{in_python, python, scalar};

const SEARCH: &str = "_numpy_dispatch";

/// Whether neither `value` nor anything that a dispatcher could find in it overrides functions.
fn is_plain(value: &Value, depth: usize) -> bool {
    if value.is_inline()
        || value.has_class(&NDARRAY)
        || value.exact::<Str>().is_some()
        || scalar::dtype_of(value).is_some()
    {
        return true;
    }
    let all = |items: &[Value]| depth < 3 && items.len() <= 64 && items.iter().all(|item| is_plain(item, depth + 1));
    if let Some(list) = value.exact::<List>() {
        return all(&list.items());
    }
    if let Some(tuple) = value.exact::<Tuple>() {
        return all(tuple);
    }
    let class = value.class();
    match class.lookup(s!("__array_function__")) {
        Some(method) => Native::is_member(&method, &NDARRAY, "__array_function__"),
        None => class.lookup(s!("__iter__")).is_none(),
    }
}

#[derive(State)]
#[state(name = "numpy.Dispatcher")]
struct Dispatcher {
    /// Picks the arguments that may override. `None` means the first, which is a `like=` and is not passed on.
    dispatcher: Value,
    implementation: Value,
    /// A ufunc's `reduce`, which does the whole work for a plain array, and whether its result is a truth value.
    reduction: Option<(Value, bool)>,
    /// The method of ndarray that does just what the function does for a plain array.
    method: Option<Value>,
}

class!(DISPATCHER: Dispatcher = ClassDef::new("numpy._ArrayFunctionDispatcher").dict().weak());

impl Dispatcher {
    fn start_reduction(&self, vm: &mut Vm, args: Args<'_>) -> Option<Step> {
        let (reduce, is_logical) = self.reduction.as_ref()?;
        let (array, axis) = match (args.values(), args.keyword_names()) {
            ([array], []) => (array, Value::none()),
            ([array, axis], names) if names.iter().all(|name| **name == *"axis") && names.len() < 2 => {
                (array, axis.clone())
            }
            _ => return None,
        };
        let dtype = is_logical.then(|| BOOL.to_value()).into();
        array.has_class(&NDARRAY).then(|| vm.start_call(reduce, &[array.clone(), axis, dtype]))
    }
}

/// These few spend far longer in numpy's Python than on a small array.
fn method_for(vm: &mut Vm, implementation: &Value) -> PyResult<Option<Value>> {
    let name = vm.find_attr(implementation, s!("__name__"))?.and_then(|name| name.into_ref::<Str>().ok());
    let Some(name) = name.filter(|name| matches!(name.as_bytes(), b"mean" | b"var" | b"std")) else { return Ok(None) };
    let module = vm.find_attr(implementation, s!("__module__"))?;
    let is_own = module.is_some_and(|it| it.downcast::<Str>().is_some_and(|it| **it == *"numpy._core.fromnumeric"));
    Ok(NDARRAY.lookup(&name).filter(|_| is_own))
}

#[members(DISPATCHER)]
impl Methods {
    fn __new__(
        vm: &mut Vm,
        _cls: &Ref<Type>,
        dispatcher: Value,
        implementation: Value,
        reduction: Option<&Ref<Tuple>>,
    ) -> PyResult<Ref<Dispatcher>> {
        const ANY_ALL: i64 = 3;
        let reduction = match reduction.map(|pair| &pair[..]) {
            Some([reduce, kind]) => Some((reduce.clone(), vm.to_i64(kind)? == ANY_ALL)),
            Some(_) => return Err(type_error!("reduction must be None or a (callable, kind) tuple")),
            None => None,
        };
        let method = method_for(vm, &implementation)?;
        Ok(Ref::new(Dispatcher { dispatcher, implementation, reduction, method }))
    }

    fn __call__(vm: &mut Vm, this: &Ref<Dispatcher>, args: Args<'_>) -> Step {
        if let Some(step) = this.start_reduction(vm, args) {
            return step;
        }
        if let (Some(method), Some((array, rest))) = (&this.method, args.split_first())
            && array.has_class(&NDARRAY)
            && rest.positional().len() < 2
            && rest.keywords().iter().all(|(name, value)| **name == *"axis" || **name == *"ddof" && value.is_int())
        {
            return vm.start_call_bound(method, array, rest);
        }
        if !this.dispatcher.is_none() && args.values().iter().all(|value| is_plain(value, 0)) {
            return vm.start_call_with(&this.implementation, args);
        }
        let (positional, keywords) = (Tuple::from_slice(args.positional())?, args.keywords().to_dict()?);
        let all = [this.to_value(), this.dispatcher.clone(), positional.into(), keywords.into()];
        python::start(vm, SEARCH, s!("dispatch"), Args::new(&all))
    }

    fn __get__(this: Value, instance: Option<Value>, _owner: Option<&Value>) -> Value {
        instance.map_or_else(|| this.clone(), |instance| Method::bind(this.clone(), instance))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Dispatcher>) -> PyResult<String> {
        let name = vm.get_attr(&this.implementation, s!("__name__"))?;
        Ok(format!("<function {} at {:#x}>", vm.str(&name)?, this.as_value().id()))
    }

    fn __reduce__(vm: &mut Vm, this: &Value) -> Step {
        vm.start_get_attr(this, s!("__qualname__"))
    }

    #[getter]
    fn _implementation(this: &Ref<Dispatcher>) -> Value {
        this.implementation.clone()
    }
}

/// The `like=` of a function that makes arrays.
#[derive(Clone, Copy)]
pub struct Like<'a>(Option<&'a Value>);

impl<'a> FromValue<'a> for Like<'a> {
    fn from_value(_: &mut Vm, value: &'a Value, _: Site) -> PyResult<Self> {
        Ok(Self::of(value))
    }
}

impl<'a> Like<'a> {
    pub const NONE: Self = Self(None);

    pub fn of(value: &'a Value) -> Self {
        Self(Some(value).filter(|like| !like.is_none() && !like.has_class(&NDARRAY)))
    }

    /// Whether it is something other than a plain array, which must then make the result.
    pub fn is_given(self) -> bool {
        self.0.is_some()
    }

    /// Passes it the call `np.<function>(first, **named)`.
    pub fn start(self, vm: &mut Vm, function: &Ref<Str>, first: &Value, named: &[(&Ref<Str>, Option<Value>)]) -> Step {
        self.start_with(vm, function, std::slice::from_ref(first), named)
    }

    /// As [`Self::start`], with any number of positional arguments.
    pub fn start_with(
        self,
        vm: &mut Vm,
        function: &Ref<Str>,
        positional: &[Value],
        named: &[(&Ref<Str>, Option<Value>)],
    ) -> Step {
        let keywords = Dict::empty();
        named
            .iter()
            .filter_map(|(name, value)| Some((name, value.as_ref()?)))
            .try_for_each(|(name, value)| keywords.set_name(name, value))?;
        let all = [
            vm.import_attr("numpy", function)?,
            self.0.into(),
            Tuple::from_items(positional.iter().cloned())?.into(),
            keywords.into(),
        ];
        python::start(vm, SEARCH, s!("dispatch_like"), Args::new(&all))
    }
}

in_python!(methods of NDARRAY, Default, "_numpy_dispatch": __array_function__);
in_python!(functions of CORE, Searches, "_numpy_dispatch": _get_implementing_args, _wrapit);

#[members(CORE)]
impl Functions {
    #[constant]
    #[name("_ArrayFunctionDispatcher")]
    fn dispatcher_class() -> Value {
        DISPATCHER.to_value()
    }

    /// Calls a method of the first argument, which is first made an array if it has no method that will do.
    fn _wrapfunc(vm: &mut Vm, args: Args<'_>) -> Step {
        if let Some((array, rest)) = args.split_first().filter(|(array, _)| array.has_class(&NDARRAY))
            && let Some((name, rest)) = rest.split_first()
            && let Some(method) = name.downcast().and_then(|name| NDARRAY.lookup(name))
        {
            return vm.start_call_bound(&method, array, rest);
        }
        python::start(vm, SEARCH, s!("_wrapfunc"), args)
    }
}
