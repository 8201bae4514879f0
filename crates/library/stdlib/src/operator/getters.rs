//! `itemgetter`, `attrgetter` and `methodcaller`

use montane_vm::prelude::*;

use crate::functools::partial::{PARTIAL, show_call};

#[derive(State)]
struct ItemGetter(Ref<Tuple>);

#[derive(State)]
struct AttrGetter {
    names: Ref<Tuple>,
    /// Each name, split at its dots.
    paths: HeapVec<HeapVec<Ref<Str>>>,
}

#[derive(State)]
struct MethodCaller {
    name: Ref<Str>,
    args: OwnedArgs,
}

class!(ITEM_GETTER: ItemGetter = ClassDef::new("operator.itemgetter"));
class!(ATTR_GETTER: AttrGetter = ClassDef::new("operator.attrgetter"));
class!(METHOD_CALLER: MethodCaller = ClassDef::new("operator.methodcaller"));

#[inline]
fn only_argument<'a>(name: &str, args: Args<'a>) -> PyResult<&'a Value> {
    match args.values() {
        _ if args.has_keywords() => Err(type_error!("{name}() takes no keyword arguments")),
        [only] => Ok(only),
        all => Err(type_error!("{name} expected 1 argument, got {}", all.len())),
    }
}

fn some_arguments(name: &str, args: Args<'_>) -> PyResult<Ref<Tuple>> {
    if args.has_keywords() || args.values().is_empty() {
        only_argument(name, args)?;
    }
    Tuple::from_slice(args.values())
}

fn show(vm: &mut Vm, this: &Value, first: Option<&Value>, args: Args<'_>) -> PyResult<Ref<Str>> {
    let name = this.type_name();
    let keywords = args.keywords().to_dict()?;
    vm.show(this, [&format!("{name}("), ")", &format!("{name}(...)")], |vm, shown| {
        show_call(vm, shown, first.into_iter().chain(args.positional()), &keywords)
    })
}

/// The one result, or a tuple of several.
fn pack(mut results: HeapVec<Value>) -> PyResult<Value> {
    if results.len() == 1 { Ok(results.pop().into()) } else { Tuple::from_items(results).map(Value::from) }
}

#[derive(State)]
struct GetItems {
    object: Value,
    keys: Ref<Tuple>,
    results: HeapVec<Value>,
}

resumable!(GetItems, "operator.get_items");

impl Routine for GetItems {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(key) = self.keys.get(self.results.len()) {
            self.results.add(cx.wait(vm, |vm| vm.start_get_item(&self.object, key))?)?;
        }
        Ok(pack(std::mem::take(&mut self.results))?)
    }
}

#[members(ITEM_GETTER)]
impl ItemGetterMethods {
    fn __new__(_cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<ItemGetter>> {
        Ok(Ref::new(ItemGetter(some_arguments("itemgetter", args)?)))
    }

    fn __call__(vm: &mut Vm, this: &Ref<ItemGetter>, args: Args<'_>) -> Step {
        let object = only_argument("itemgetter", args)?;
        match &this.0[..] {
            [key] => vm.start_get_item(object, key),
            _ => vm.run(GetItems { object: object.clone(), keys: this.0.clone(), results: HeapVec::new() }),
        }
    }

    fn __repr__(vm: &mut Vm, this: &Ref<ItemGetter>) -> PyResult<Ref<Str>> {
        show(vm, this.as_value(), None, Args::new(&this.0))
    }

    fn __reduce__(this: &Ref<ItemGetter>) -> Ref<Tuple> {
        tuple![&ITEM_GETTER, &this.0]
    }
}

#[derive(State)]
struct GetAttrs {
    getter: Ref<AttrGetter>,
    object: Value,
    results: HeapVec<Value>,
    /// Where the current path has led, and in how many steps.
    reached: (Value, usize),
}

resumable!(GetAttrs, "operator.get_attrs");

impl Routine for GetAttrs {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(path) = self.getter.paths.get(self.results.len()) {
            while let Some(name) = path.get(self.reached.1) {
                self.reached = (cx.wait(vm, |vm| vm.start_get_attr(&self.reached.0, name))?, self.reached.1 + 1);
            }
            self.results.add(std::mem::replace(&mut self.reached, (self.object.clone(), 0)).0)?;
        }
        Ok(pack(std::mem::take(&mut self.results))?)
    }
}

#[members(ATTR_GETTER)]
impl AttrGetterMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<AttrGetter>> {
        let (names, mut paths) = (some_arguments("attrgetter", args)?, HeapVec::new());
        for name in names.iter() {
            let name = name.downcast::<Str>().ok_or_else(|| type_error!("attribute name must be a string"))?;
            let mut path = HeapVec::new();
            for part in name.as_bytes().split(|&byte| byte == b'.') {
                vm.charge(1 + part.len() / 64)?;
                path.add(vm.intern(name.piece(part)))?;
            }
            paths.add(path)?;
        }
        Ok(Ref::new(AttrGetter { names, paths }))
    }

    fn __call__(vm: &mut Vm, this: &Ref<AttrGetter>, args: Args<'_>) -> Step {
        let object = only_argument("attrgetter", args)?;
        if let [path] = &this.paths[..]
            && let [name] = &path[..]
        {
            return vm.start_get_attr(object, name);
        }
        vm.run(GetAttrs {
            getter: this.clone(),
            object: object.clone(),
            results: HeapVec::new(),
            reached: (object.clone(), 0),
        })
    }

    fn __repr__(vm: &mut Vm, this: &Ref<AttrGetter>) -> PyResult<Ref<Str>> {
        show(vm, this.as_value(), None, Args::new(&this.names))
    }

    fn __reduce__(this: &Ref<AttrGetter>) -> Ref<Tuple> {
        tuple![&ATTR_GETTER, &this.names]
    }
}

#[members(METHOD_CALLER)]
impl MethodCallerMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<MethodCaller>> {
        let no_name = || type_error!("methodcaller needs at least one argument, the method name");
        let (name, args) = args.split_first().ok_or_else(no_name)?;
        let name = name.downcast::<Str>().ok_or_else(|| type_error!("method name must be a string"))?;
        Ok(Ref::new(MethodCaller { name: vm.intern(name.clone()), args: OwnedArgs::new(args)? }))
    }

    fn __call__(vm: &mut Vm, this: &Ref<MethodCaller>, args: Args<'_>) -> Step {
        let (object, kept) = (only_argument("methodcaller", args)?, this.args.args());
        if !kept.has_keywords() {
            return vm.start_call_method(object, &this.name, kept.values());
        }
        let method = vm.get_attr(object, &this.name)?;
        vm.start_call_with(&method, kept)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<MethodCaller>) -> PyResult<Ref<Str>> {
        show(vm, this.as_value(), Some(this.name.as_value()), this.args.args())
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<MethodCaller>) -> PyResult<Ref<Tuple>> {
        let args = this.args.args();
        if !args.has_keywords() {
            return Ok(tuple![
                &METHOD_CALLER,
                args.with_first(this.name.as_value(), |all| Tuple::from_slice(all.values()))?
            ]);
        }
        let bound =
            OwnedArgs::spread(&[(&METHOD_CALLER).into(), (&this.name).into()], Some(&*args.keywords().to_dict()?))?;
        Ok(tuple![vm.call_with(PARTIAL.as_value(), bound.args())?, Tuple::from_slice(args.positional())?])
    }
}
