//! Calls that instructions make. A Python callee becomes a frame of the same loop.

use montane_bytecode::{CallArgs, CodeKind};

use super::Link;
use super::running::Running;
use crate::builtins::function::Method;
use crate::builtins::object::Object;
use crate::native::{Borrowed, Native};
use crate::object::Kind;
use crate::prelude::*;

/// Makes a call whose positional arguments had to be collected first.
#[derive(State)]
struct Spread {
    callee: Value,
    keywords: Option<Value>,
}

resumable!(Spread, "call_spread");

impl Sequel for Spread {
    fn resume(self, vm: &mut Vm, positional: Step) -> Step {
        vm.call_spread(&self.callee, &positional?.value(), self.keywords.as_ref(), None)
    }
}

impl Vm {
    pub(super) fn execute_call(
        &mut self,
        run: &Running<'_>,
        callee: &Value,
        receiver: Option<Value>,
        args: &CallArgs,
        link: Link,
    ) -> Step {
        let values: HeapVec<Value> =
            receiver.into_iter().chain(args.values.iter().map(|&value| run.read(value))).collect();
        let keywords: HeapVec<Ref<Str>> = args.keywords.iter().map(|&name| run.name(name).clone()).collect();
        self.enter_call(callee, Args::with_keywords(&values, &keywords), link)
    }

    /// Pushes the callee's frame and returns [`Self::go_on`], or else starts the call as a builtin would.
    #[inline]
    pub(super) fn enter_call(&mut self, callee: &Value, args: Args<'_>, link: Link) -> Step {
        if let Some(native) = callee.exact::<Native>() {
            return self.start_native(native, args);
        }
        if let Some(function) = callee.exact::<Function>() {
            return self.enter_function(function, None, args, link);
        }
        self.enter_object(callee, args, link)
    }

    fn enter_object(&mut self, callee: &Value, args: Args<'_>, link: Link) -> Step {
        if callee.kind() == Kind::Other
            && let Some(call) = self.lookup_special(callee, s!("__call__"))
            && call.kind() == Kind::Native
            && callee.downcast::<Type>().is_none()
        {
            return self.start_class_function(call, callee, args);
        }
        if let Some(class) = callee.exact::<Type>().filter(|class| class.heap().is_none()) {
            return self.start_construct(class, args);
        }
        if let Some(class) = callee.downcast::<Type>() {
            let is_plain = |init: &Ref<Function>| init.code().bytecode.kind == CodeKind::Plain;
            let Some(init) = self.plain_initializer(class).cloned().filter(is_plain) else {
                return self.start_call_with(callee, args);
            };
            let instance = Value::from(Ref::with_class(class, Object)?);
            let link = if link == Link::Store { Link::Init } else { link };
            let flow = self.enter_function(&init, Some(&instance), args, link)?;
            self.stack.frame_mut().held = instance;
            return Ok(flow);
        }
        let (function, first) = match callee.exact::<Method>() {
            Some(method) => (Some(method.function.clone()), &method.receiver),
            None => (self.lookup_special(callee, s!("__call__")), callee),
        };
        match function {
            Some(ref function) if let Some(function) = function.exact::<Function>() => {
                self.enter_function(function, Some(first), args, link)
            }
            _ => self.start_call_with(callee, args),
        }
    }

    /// `callee(*positional, **keywords)`. Without a `link`, no frame is left for the caller to run.
    #[inline]
    pub(super) fn call_spread(
        &mut self,
        callee: &Value,
        positional: &Value,
        keywords: Option<&Value>,
        link: Option<Link>,
    ) -> Step {
        let (function, receiver) = match callee.exact::<Method>() {
            Some(method) => (&method.function, Some(&method.receiver)),
            None => (callee, None),
        };
        // In CPython the bound method outlives such a call, and so its receiver never counts as a temporary.
        if link.is_some()
            && callee.reference_count() == Some(1)
            && receiver.is_some_and(|it| it.reference_count() == Some(1))
        {
            let step = self.call_any_spread(callee.clone(), positional, keywords.cloned(), None);
            return self.keeping(step, callee);
        }
        // Binding to a Python function runs no code, so the arguments can stay where they are.
        if let (Some(function), Some(tuple), Some(link)) =
            (function.exact::<Function>(), positional.exact::<Tuple>(), link)
            && let Some(dict) = keywords.map_or(Some(None), |keywords| keywords.exact::<Dict>().map(Some))
            && let table = dict.filter(|dict| !dict.is_empty()).map(|dict| dict.table())
            && tuple.len() + table.as_ref().map_or(0, |table| table.len()) < Borrowed::<Value>::INLINE
        {
            let Some(table) = &table else { return self.enter_function(function, receiver, Args::new(tuple), link) };
            let (mut values, mut names) = (Borrowed::new(), Borrowed::new());
            tuple.iter().for_each(|value| values.push(value));
            for entry in table.entries() {
                names.push(entry.key.downcast().ok_or_else(|| type_error!("keywords must be strings"))?);
                values.push(&entry.value);
            }
            return self.bind_call(function, receiver, Args::with_keywords(&values, &names), link);
        }
        self.call_any_spread(callee.clone(), positional, keywords.cloned(), link)
    }

    fn call_any_spread(
        &mut self,
        callee: Value,
        positional: &Value,
        keywords: Option<Value>,
        link: Option<Link>,
    ) -> Step {
        if !matches!(positional.kind(), Kind::Tuple | Kind::List) {
            if !self.is_iterable(positional) {
                let callee = self.describe_callee(&callee)?;
                return Err(type_error!(
                    "{callee} argument after * must be an iterable, not {}",
                    positional.type_name()
                ));
            }
            let step = self.start_collect(positional);
            return self.then(step, Spread { callee, keywords });
        }
        let keywords = match keywords {
            Some(mapping) if mapping.kind() != Kind::Dict => {
                let dict = Dict::empty();
                self.merge_keywords(&dict, &mapping, &callee).map(|()| Some(dict))?
            }
            keywords => keywords.and_then(|dict| dict.into_ref::<Dict>().ok()),
        };
        let keywords = keywords.as_deref().filter(|keywords| !keywords.is_empty());
        let owned;
        let args = match (positional.exact::<Tuple>(), positional.exact::<List>()) {
            (Some(tuple), _) if keywords.is_none() => Args::new(tuple),
            (tuple, list) => {
                let items = list.map(|list| list.items());
                owned = OwnedArgs::spread(
                    tuple.map(|it| &***it).or(items.as_ref().map(|it| &it[..])).unwrap_or_default(),
                    keywords,
                )?;
                owned.args()
            }
        };
        self.charge_items(args.values().len())?;
        match link {
            Some(link) => self.enter_call(&callee, args, link),
            None => self.start_call_with(&callee, args),
        }
    }

    pub(super) fn merge_keywords(&mut self, keywords: &Dict, mapping: &Value, callee: &Value) -> PyResult<()> {
        if let Some(dict) = mapping.exact::<Dict>().filter(|dict| !std::ptr::eq::<Dict>(&***dict, keywords)) {
            self.charge_items(dict.len())?;
            let is_new = |key: &Value| key.exact::<Str>().is_some_and(|name| keywords.get_name(name).is_none());
            if dict.table().iter().all(|(key, _)| is_new(key)) {
                return dict.table().entries().try_for_each(|entry| keywords.table_mut().push(entry.clone()));
            }
        }
        let Some(keys) = self.find_attr(mapping, s!("keys"))? else {
            let callee = self.describe_callee(callee)?;
            return Err(type_error!("{callee} argument after ** must be a mapping, not {}", mapping.type_name()));
        };
        let plain = crate::builtins::dict::as_plain_dict(mapping);
        let keys = if plain.is_some() { mapping.clone() } else { self.call(&keys, &[])? };
        for key in self.collect(&keys)? {
            if keywords.contains(self, &key)? {
                let callee = self.describe_callee(callee)?;
                return Err(type_error!("{callee} got multiple values for keyword argument '{}'", self.str(&key)?));
            }
            let stored = plain.map(|dict| dict.get(self, &key)).transpose()?.flatten();
            let value = stored.map_or_else(|| self.get_item(mapping, &key), Ok)?;
            keywords.set(self, &key, value)?;
        }
        Ok(())
    }

    /// `module.function()`
    fn describe_callee(&mut self, callee: &Value) -> PyResult<String> {
        let Some(qualname) = self.find_attr(callee, s!("__qualname__"))? else {
            return Ok(self.str(callee)?.to_string());
        };
        let module = self.find_attr(callee, s!("__module__"))?.and_then(|module| module.into_ref::<Str>().ok());
        let module =
            module.filter(|module| **module != *"builtins").map(|module| format!("{module}.")).unwrap_or_default();
        Ok(format!("{module}{}()", self.str(&qualname)?))
    }
}
