//! The methods of `Connection` that give SQLite the program's functions and hooks.

use montane_vm::prelude::*;

use crate::arguments::{Name, bind, warn_of_keywords};
use crate::connection::{CONNECTION, Connection};
use crate::convert::to_int;
use crate::errors::{self, OPERATIONAL_ERROR, PROGRAMMING_ERROR};
use crate::native::{Definition, Role};

/// The leading arguments of a method, which are all required, and by keyword only for now.
fn leading<const N: usize>(
    vm: &mut Vm,
    method: &str,
    args: Args<'_>,
    names: [&str; N],
    required: usize,
) -> PyResult<[Value; N]> {
    let bound = bind(method, args, names, required, required)?;
    warn_of_keywords(vm, method, &names[..if required == 3 { 3 } else { 1 }], args)?;
    Ok(bound.map(|value| value.cloned().unwrap_or_default()))
}

impl Connection {
    /// `method` and `parameter` are for messages.
    fn define_function(
        &self,
        vm: &mut Vm,
        (method, parameter): (&str, &str),
        [name, count, callable]: [&Value; 3],
        role: Role,
    ) -> PyResult<()> {
        let wrong_type = || type_error!("{method}() argument 'name' must be str, not {}", name.type_name());
        let (name, arguments) = (name.downcast::<Str>().ok_or_else(wrong_type)?.to_str()?, to_int(vm, count)?);
        if name.contains('\0') {
            return Err(value_error!("embedded null character"));
        }
        self.enter(vm, |frame| {
            let most = frame.limit(libsqlite3_sys::SQLITE_LIMIT_FUNCTION_ARG, -1)?;
            if !(-1..=most).contains(&arguments) {
                return Err(error!(PROGRAMMING_ERROR, "'{parameter}' must be between -1 and {most}, not {arguments}"));
            }
            let defined = frame.define(Definition { name: name.to_owned(), arguments, role }, callable.clone());
            let what = method.trim_start_matches("create_").replace('_', " ");
            defined.map_err(|error| {
                if error.is(&errors::ERROR) { error!(OPERATIONAL_ERROR, "Error creating {what}") } else { error }
            })
        })
    }
}

#[members(CONNECTION)]
impl Hooks {
    /// Creates a new function.
    fn create_function(vm: &mut Vm, this: &Ref<Connection>, args: Args<'_>) -> PyResult<()> {
        let [name, count, function, flag] =
            leading(vm, "create_function", args, ["name", "narg", "func", "deterministic"], 3)?;
        let role = Role::Function { is_deterministic: vm.truth(&flag)? };
        this.define_function(vm, ("create_function", "narg"), [&name, &count, &function], role)
    }

    /// Creates a new aggregate.
    fn create_aggregate(vm: &mut Vm, this: &Ref<Connection>, args: Args<'_>) -> PyResult<()> {
        let given = leading(vm, "create_aggregate", args, ["name", "n_arg", "aggregate_class"], 3)?;
        this.define_function(vm, ("create_aggregate", "n_arg"), given.each_ref(), Role::Aggregate)
    }

    /// Creates or redefines an aggregate window function, or with None removes it.
    fn create_window_function(
        vm: &mut Vm,
        this: &Ref<Connection>,
        name: &Value,
        num_params: &Value,
        aggregate_class: &Value,
    ) -> PyResult<()> {
        let role = if aggregate_class.is_none() { Role::NoFunction } else { Role::Window };
        this.define_function(vm, ("create_window_function", "num_params"), [name, num_params, aggregate_class], role)
    }

    /// Creates a collation function, or with None removes it.
    fn create_collation(vm: &mut Vm, this: &Ref<Connection>, name: Name<'_>, callback: Value) -> PyResult<()> {
        this.database(vm)?;
        if !callback.is_none() && !vm.is_callable(&callback) {
            return Err(type_error!("parameter must be callable"));
        }
        let role = if callback.is_none() { Role::NoCollation } else { Role::Collation };
        this.enter(vm, |frame| frame.define(Definition { name: name.0.to_owned(), arguments: 2, role }, callback))
    }

    /// Set authorizer callback.
    fn set_authorizer(vm: &mut Vm, this: &Ref<Connection>, args: Args<'_>) -> PyResult<()> {
        let [hook] = leading(vm, "set_authorizer", args, ["authorizer_callback"], 1)?;
        this.database(vm)?.reauthorize();
        this.callbacks.authorizer.set(hook);
        Ok(())
    }

    /// Set progress handler callback, which is called every n virtual machine instructions.
    fn set_progress_handler(vm: &mut Vm, this: &Ref<Connection>, args: Args<'_>) -> PyResult<()> {
        let [hook, every] = leading(vm, "set_progress_handler", args, ["progress_handler", "n"], 2)?;
        let every = usize::try_from(to_int(vm, &every)?).ok().filter(|_| !hook.is_none());
        this.database(vm)?.set_progress_interval(every.unwrap_or(0));
        this.callbacks.progress.set(hook);
        Ok(())
    }

    /// Set a trace callback called for each SQL statement.
    fn set_trace_callback(vm: &mut Vm, this: &Ref<Connection>, args: Args<'_>) -> PyResult<()> {
        let [hook] = leading(vm, "set_trace_callback", args, ["trace_callback"], 1)?;
        this.database(vm)?.set_traced(!hook.is_none());
        this.callbacks.trace.set(hook);
        Ok(())
    }
}
