//! `super`

use std::cell::RefCell;

use crate::builtins::function::ClosureCell;
use crate::ops::{attribute_name, missing_attribute};
use crate::prelude::*;

#[derive(Clone, State)]
struct Search {
    after: Ref<Type>,
    /// The object, and the class whose order is searched.
    receiver: Option<(Value, Ref<Type>)>,
}

/// Empty until `__init__` runs.
#[derive(Default, State)]
pub struct Super(RefCell<Option<Search>>);

class!(pub SUPER: Super = ClassDef::new("super").subclassable());

/// The arguments that a bare `super()` stands for in the running function.
pub fn implicit_arguments(vm: &Vm) -> PyResult<(Ref<Type>, Value)> {
    let frame = vm.all_frames().next().ok_or_else(|| runtime_error!("super(): no current frame"))?;
    let code = &frame.code().bytecode;
    if code.params.positional == 0 || code.scope != montane_bytecode::Scope::Function {
        return Err(runtime_error!("super(): no arguments"));
    }
    let first = frame.register(0).and_then(|first| match first.exact::<ClosureCell>() {
        Some(cell) if code.locals.first().is_some_and(|local| local.is_cell) => cell.get(),
        _ => Some(first),
    });
    let first = first.ok_or_else(|| runtime_error!("super(): arg[0] deleted"))?;
    let position = code.free_names.iter().position(|name| &**name == "__class__");
    let cell = position.and_then(|position| frame.function().closure.as_ref()?.get(position)?.exact::<ClosureCell>());
    let cell = cell.ok_or_else(|| runtime_error!("super(): __class__ cell not found"))?;
    let class = cell.get().ok_or_else(|| runtime_error!("super(): empty __class__ cell"))?.into_ref();
    Ok((class.map_err(|other| runtime_error!("super(): __class__ is not a type ({})", other.type_name()))?, first))
}

/// The class in whose order `super(after, object)` searches.
fn searched_class(vm: &mut Vm, after: &Ref<Type>, object: &Value) -> PyResult<Ref<Type>> {
    let as_class = object.downcast::<Type>();
    if let Some(class) = as_class.filter(|class| class.is_subclass(after)) {
        return Ok(class.clone());
    }
    if object.is_instance(after) {
        return Ok(object.class());
    }
    let claimed = vm.find_attr(object, s!("__class__"))?.and_then(|class| class.into_ref::<Type>().ok());
    claimed.filter(|class| class.is_subclass(after)).ok_or_else(|| {
        let (kind, name) = as_class.map_or(("instance of", object.type_name()), |class| ("type", class.message_name()));
        let after = after.message_name();
        type_error!("super(type, obj): obj ({kind} {name}) is not an instance or subtype of type ({after}).")
    })
}

impl Super {
    fn search(&self) -> Option<Search> {
        self.0.borrow().clone()
    }
}

#[members(SUPER)]
impl SuperMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Super>> {
        Ref::with_class(cls, Super::default())
    }

    fn __init__(vm: &mut Vm, this: &Ref<Super>, args: Args<'_>) -> PyResult<()> {
        let (after, object) = match args.values() {
            _ if args.has_keywords() => return Err(type_error!("super() takes no keyword arguments")),
            [] => implicit_arguments(vm)?,
            [class, object @ ..] if object.len() < 2 => {
                let not_class =
                    |other: Value| type_error!("super() argument 1 must be a type, not {}", other.type_name());
                (class.clone().into_ref().map_err(not_class)?, object.first().cloned().unwrap_or_default())
            }
            all => return Err(type_error!("super() expected at most 2 arguments, got {}", all.len())),
        };
        let class = (!object.is_none()).then(|| searched_class(vm, &after, &object)).transpose()?;
        this.0.replace(Some(Search { after, receiver: class.map(|class| (object, class)) }));
        Ok(())
    }

    fn __getattribute__(vm: &mut Vm, this: &Ref<Super>, name: &Value) -> Step {
        let name = attribute_name(name)?;
        if let Some(Search { after, receiver: Some((object, class)) }) = this.search()
            && **name != *"__class__"
        {
            let is_undisguised = object.has_class(&class) || object.is(class.as_value());
            if is_undisguised
                && let Some(flow) = vm.inherited_attr(&after, &object, name).and_then(|it| it.read(&object))
            {
                return Ok(flow);
            }
            if let Some(attr) = class.lookup_after(&after, name) {
                return vm.start_descriptor_get(attr, Some(&object).filter(|it| !it.is(class.as_value())), &class);
            }
        }
        let flow = vm.start_object_attr(this.as_value(), &this.as_value().class(), name)?;
        if flow.is_exhausted() { Err(missing_attribute(this.as_value(), name)) } else { Ok(flow) }
    }

    fn __get__(vm: &mut Vm, this: &Ref<Super>, instance: Option<Value>, _owner: Option<&Value>) -> Step {
        match (this.search(), instance) {
            (Some(Search { after, receiver: None }), Some(instance)) => {
                vm.start_call(this.as_value().class().as_value(), &[after.into(), instance])
            }
            _ => Ok(Flow::ready(this)),
        }
    }

    fn __repr__(this: &Ref<Super>) -> String {
        let after = this.search().map_or("NULL".into(), |search| search.after.message_name());
        let class = this.search().and_then(|search| search.receiver).map(|(_, class)| class.message_name());
        format!("<super: <class '{after}'>, {}>", class.map_or("NULL".into(), |class| format!("<{class} object>")))
    }

    #[getter]
    fn __thisclass__(this: &Ref<Super>) -> Option<Ref<Type>> {
        Some(this.search()?.after)
    }

    #[getter]
    fn __self__(this: &Ref<Super>) -> Option<Value> {
        Some(this.search()?.receiver?.0)
    }

    #[getter]
    fn __self_class__(this: &Ref<Super>) -> Option<Ref<Type>> {
        Some(this.search()?.receiver?.1)
    }
}
