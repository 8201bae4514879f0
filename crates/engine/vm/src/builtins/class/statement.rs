//! The `class` statement.

use super::{TYPE, most_derived_metaclass};
use crate::builtins::function::ClosureCell;
use crate::builtins::{BUILTINS, INTRINSICS};
use crate::prelude::*;

/// The bases, with each that is no class replaced by its `__mro_entries__`. The same tuple if none is.
pub fn resolve_bases(vm: &mut Vm, bases: &Ref<Tuple>) -> PyResult<Ref<Tuple>> {
    let (mut resolved, mut changed) = (Vec::new(), false);
    for base in bases.iter() {
        let hook = if base.downcast::<Type>().is_some() { None } else { vm.find_attr(base, s!("__mro_entries__"))? };
        let Some(hook) = hook else {
            resolved.add(base.clone())?;
            continue;
        };
        let entries = vm.call(&hook, &[bases.into()])?;
        resolved
            .add_all(entries.downcast::<Tuple>().ok_or_else(|| type_error!("__mro_entries__ must return a tuple"))?)?;
        changed = true;
    }
    if changed { Tuple::from_items(resolved) } else { Ok(bases.clone()) }
}

/// A `class` statement, which waits for the namespace, then for the body, then for the metaclass.
#[derive(State)]
struct Statement {
    body: Value,
    metaclass: Value,
    name: Value,
    bases: Ref<Tuple>,
    written_bases: Ref<Tuple>,
    keywords: Option<Ref<Dict>>,
    namespace: Option<Value>,
    /// What the body returned.
    cell: Option<Value>,
}

resumable!(Statement, "class_statement");

impl Statement {
    fn start_call(&self, vm: &mut Vm, callee: &Value, args: &[Value]) -> Step {
        match &self.keywords {
            Some(keywords) => vm.start_call_with(callee, OwnedArgs::spread(args, Some(keywords))?.args()),
            None => vm.start_call(callee, args),
        }
    }

    fn start_prepare(&self, vm: &mut Vm) -> Step {
        let is_plain = self.metaclass.is(TYPE.as_value());
        match if is_plain { None } else { vm.find_attr(&self.metaclass, s!("__prepare__"))? } {
            Some(prepare) => self.start_call(vm, &prepare, &[self.name.clone(), self.bases.to_value()]),
            None => Ok(Flow::ready(Dict::empty())),
        }
    }

    fn check_cell(&self, vm: &mut Vm, class: &Value) -> PyResult<()> {
        let cell = self.cell.as_ref().and_then(Value::exact::<ClosureCell>);
        let Some(contents) = cell.filter(|_| class.downcast::<Type>().is_some()).map(|cell| cell.get()) else {
            return Ok(());
        };
        if contents.as_ref().is_some_and(|contents| contents.is(class)) {
            return Ok(());
        }
        let (name, class) = (vm.repr(&self.name)?, vm.repr(class)?);
        Err(match contents {
            Some(other) => type_error!("__class__ set to {} defining {name} as {class}", vm.repr(&other)?),
            None => runtime_error!(
                "__class__ not set defining {name} as {class}. Was __classcell__ propagated to type.__new__?"
            ),
        })
    }
}

impl Routine for Statement {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        if self.namespace.is_none() {
            let namespace = cx.wait(vm, |vm| self.start_prepare(vm))?;
            if namespace.class().lookup(s!("__getitem__")).is_none() {
                let metaclass = self.metaclass.downcast::<Type>().map_or("<metaclass>".into(), |it| it.message_name());
                return Err(type_error!(
                    "{metaclass}.__prepare__() must return a mapping, not {}",
                    namespace.type_name()
                )
                .into());
            }
            self.namespace = Some(namespace);
        }
        let namespace = self.namespace.clone().unwrap_or_default();
        if self.cell.is_none() {
            self.cell = Some(cx.call(vm, &self.body, std::slice::from_ref(&namespace))?);
            if !self.bases.is(&self.written_bases) {
                vm.set_item(&namespace, s!("__orig_bases__").as_value(), self.written_bases.to_value())?;
            }
        }
        let args = [self.name.clone(), self.bases.to_value(), namespace];
        let class = cx.wait(vm, |vm| self.start_call(vm, &self.metaclass, &args))?;
        self.check_cell(vm, &class)?;
        Ok(class)
    }
}

fn start_statement(vm: &mut Vm, body: Value, name: Value, written: &Ref<Tuple>, keywords: Option<Ref<Dict>>) -> Step {
    let bases = resolve_bases(vm, written)?;
    let given = keywords.as_ref().and_then(|keywords| keywords.table_mut().remove_name(s!("metaclass")));
    let mut metaclass = given.unwrap_or_else(|| bases.first().map_or(TYPE.to_value(), |base| base.class().into()));
    if let Some(class) = metaclass.downcast::<Type>() {
        metaclass = most_derived_metaclass(class, &bases)?.into();
    }
    let written_bases = written.clone();
    vm.run(Statement { body, metaclass, name, bases, written_bases, keywords, namespace: None, cell: None })
}

#[members(INTRINSICS)]
impl ClassStatement {
    fn build_class(vm: &mut Vm, body: Value, name: Value, bases: &Ref<Tuple>, keywords: Option<&Ref<Dict>>) -> Step {
        start_statement(vm, body, name, bases, keywords.cloned())
    }
}

#[members(BUILTINS)]
impl ClassBuilder {
    /// Internal helper function used by the class statement.
    fn __build_class__(vm: &mut Vm, args: Args<'_>) -> Step {
        let [body, name, bases @ ..] = args.positional() else {
            return Err(type_error!("__build_class__: not enough arguments"));
        };
        body.exact::<Function>().ok_or_else(|| type_error!("__build_class__: func must be a function"))?;
        name.downcast::<Str>().ok_or_else(|| type_error!("__build_class__: name is not a string"))?;
        start_statement(vm, body.clone(), name.clone(), &Tuple::from_slice(bases)?, Some(args.keywords().to_dict()?))
    }
}
