//! Asking the host: its functions, its names, the lazy attributes of its objects, and its operating system.

use montane_types::{Answer, Call, ObjectId, OsFunction, Packed, RequestKind};

use super::drain::{Drained, start_drain};
use super::host_objects::start_describing;
use super::pack::{Packing, Purpose};
use super::{import_exception, names, unpack};
use crate::ops::missing_attribute;
use crate::prelude::*;
use crate::tasks;

/// A function of the host, which is only a name until it is called.
#[derive(State)]
pub(super) struct HostFunction {
    pub name: Ref<Str>,
    /// The host object that has it as a member.
    #[state(serde)]
    pub owner: Option<ObjectId>,
}

class!(HOST_FUNCTION: HostFunction = ClassDef::new("host_function").hidden().weak());

impl HostFunction {
    pub fn new(name: &Ref<Str>, owner: Option<ObjectId>) -> Ref<Self> {
        Ref::new(Self { name: name.clone(), owner })
    }
}

#[members(HOST_FUNCTION)]
impl HostFunctionMethods {
    fn __call__(vm: &mut Vm, this: &Ref<HostFunction>, args: Args<'_>) -> Step {
        start_host_call(vm, &this.name, this.owner, args)
    }

    #[getter]
    #[alias("__qualname__")]
    fn __name__(this: &Ref<HostFunction>) -> Ref<Str> {
        this.name.clone()
    }

    #[getter]
    fn __doc__(vm: &mut Vm, this: &Value) -> Step {
        start_describing(vm, s!("doc"), this)
    }

    #[getter]
    fn __signature__(vm: &mut Vm, this: &Value) -> Step {
        start_describing(vm, s!("signature"), this)
    }

    fn __repr__(this: &Ref<HostFunction>) -> String {
        format!("<function '{}' external>", this.name)
    }

    fn __eq__(this: &Ref<HostFunction>, other: &Value) -> Value {
        let same = |other: &Ref<HostFunction>| (this.name.equals(&other.name) && this.owner == other.owner).into();
        other.downcast().map_or_else(Value::not_implemented, same)
    }

    fn __hash__(this: &Ref<HostFunction>) -> i64 {
        this.name.hash()
    }
}

/// Fills in the name and the arguments of `call`, in the buffers that it has.
fn describe(
    vm: &mut Vm,
    packing: &mut Packing<'_>,
    call: &mut Call,
    name: &str,
    args: Args<'_>,
    paths: usize,
) -> PyResult<()> {
    call.name.clear();
    call.name.push_str(name);
    packing.pack_arguments(vm, &mut call.args, args.positional(), paths)?;
    if args.has_keywords() {
        call.kwargs = packing.pack(vm, args.keywords().to_dict()?.as_value())?;
    } else {
        call.kwargs.bytes_mut().clear();
    }
    Ok(())
}

/// The value or the exception that a call of the host has come to.
pub fn outcome(vm: &mut Vm, result: Result<Packed, montane_types::MontyException>) -> PyResult<Value> {
    match result {
        Ok(value) => unpack(vm, &value),
        Err(exception) => Err(import_exception(vm, &exception)),
    }
}

/// The value that an answer gives, or `None` if the host declines. `describe` fills in the call, should it be deferred.
fn take_answer(
    vm: &mut Vm,
    asked: Step,
    describe: impl FnOnce(&mut Vm, &mut Call) -> PyResult<()>,
) -> PyResult<Option<Value>> {
    drop(asked?);
    match vm.take_answer() {
        (_, Answer::Return(value)) => unpack(vm, &value).map(Some),
        (_, Answer::Raise(exception)) => Err(import_exception(vm, &exception)),
        (_, Answer::NotFound) => Ok(None),
        (_, Answer::Awaited(result)) => {
            let result = outcome(vm, result);
            tasks::settled_future(vm, result).map(Some)
        }
        (id, answer @ (Answer::Future | Answer::Started)) => {
            let mut call = Call::default();
            describe(vm, &mut call)?;
            tasks::host_future(vm, id, call, answer == Answer::Started).map(Some)
        }
        _ => Err(runtime_error!("the host's answer does not fit the request")),
    }
}

/// The arguments are kept as values, which costs less than a copy of the request, and most calls are never deferred.
#[derive(State)]
#[state(version = 2)]
struct Called {
    name: Ref<Str>,
    #[state(serde)]
    owner: Option<ObjectId>,
    args: OwnedArgs,
    /// The items of the iterators among the arguments.
    #[state(since = 2)]
    drained: Option<Ref<Drained>>,
}

resumable!(Called, "host.call");

impl Sequel for Called {
    fn resume(self, vm: &mut Vm, asked: Step) -> Step {
        let Self { name, owner, args, drained } = self;
        let deferred = |vm: &mut Vm, call: &mut Call| {
            let packing = &mut Packing::new(Purpose::Argument, drained.as_ref());
            describe(vm, packing, call, &name.to_str_lossy(), args.args(), 0)
        };
        match take_answer(vm, asked, deferred)? {
            Some(value) => Ok(Flow::ready(value)),
            None if owner.is_some() => Err(attribute_error!("the host object has no method '{name}'")),
            None => Err(error!(exc::NAME_ERROR, "name '{name}' is not defined").with_member(exc::NAME, name)),
        }
    }
}

impl Called {
    #[inline]
    fn start(self, vm: &mut Vm) -> Step {
        let mut request = vm.spare_request();
        if !matches!(request.kind, RequestKind::Function(_)) {
            request.kind = RequestKind::Function(Call::default());
        }
        let mut packing = Packing::new(Purpose::Argument, self.drained.as_ref());
        if let RequestKind::Function(call) = &mut request.kind {
            describe(vm, &mut packing, call, self.name.to_str()?, self.args.args(), 0)?;
            (call.object, call.eager_await) = (self.owner, tasks::is_lone_await(vm));
        }
        let iterators = packing.undrained;
        if iterators.is_empty() {
            let step = vm.send_request(request);
            return vm.then(step, self);
        }
        let drained = self.drained.clone().unwrap_or_else(|| Drained::new(Value::none()));
        let step = start_drain(vm, drained.clone(), iterators, Purpose::Argument);
        vm.then(step, AfterDraining(Self { drained: Some(drained), ..self }))
    }
}

#[derive(State)]
struct AfterDraining(Called);

resumable!(AfterDraining, "host.after_draining");

impl Sequel for AfterDraining {
    fn resume(self, vm: &mut Vm, drained: Step) -> Step {
        drop(drained?);
        vm.guard_stack(|vm| self.0.start(vm))
    }
}

pub(super) fn start_host_call(vm: &mut Vm, name: &Ref<Str>, owner: Option<ObjectId>, args: Args<'_>) -> Step {
    Called { name: name.clone(), owner, args: OwnedArgs::new(args)?, drained: None }.start(vm)
}

#[derive(State)]
struct LookedUp {
    name: Ref<Str>,
    /// The host object whose attribute it is.
    object: Option<Value>,
}

resumable!(LookedUp, "host.lookup");

impl Sequel for LookedUp {
    fn resume(self, vm: &mut Vm, asked: Step) -> Step {
        let is_a_global = self.object.is_none();
        let found = match vm.answer.take_if(|(_, answer)| is_a_global && matches!(answer, Answer::Return(_))) {
            Some((_, Answer::Return(value))) => Some(asked.and_then(|_| names::take_value(vm, &self.name, &value))?),
            _ => take_answer(vm, asked, |_, _| Ok(()))?,
        };
        match (found, self.object) {
            (Some(value), None) => names::remember(vm, &self.name, &value).map(|()| Flow::ready(value)),
            (None, Some(object)) => Err(missing_attribute(&object, &self.name)),
            (value, _) => Ok(Flow::next(value)),
        }
    }
}

/// Asks for an undefined name, or for a lazy attribute of the host object that has this id.
pub(super) fn start_lookup(vm: &mut Vm, name: &Ref<Str>, of: Option<(&Value, ObjectId)>) -> Step {
    let (object, id) = of.unzip();
    let step = vm.ask_host(RequestKind::Lookup { name: name.to_str()?.to_owned(), object: id });
    vm.then(step, LookedUp { name: name.clone(), object: object.cloned() })
}

#[derive(State)]
struct CalledOs;

resumable!(CalledOs, "host.os_call");

impl Sequel for CalledOs {
    fn resume(self, vm: &mut Vm, asked: Step) -> Step {
        take_answer(vm, asked, |_, _| Ok(())).map(Flow::next)
    }
}

impl Vm {
    /// Makes an OS call, whose leading paths may be given as `str`. Exhausted if the host declines it.
    pub fn start_os_call(&mut self, function: OsFunction, args: Args<'_>) -> Step {
        self.start_os_call_about(None, function, args)
    }

    pub(super) fn start_os_call_about(
        &mut self,
        object: Option<ObjectId>,
        function: OsFunction,
        args: Args<'_>,
    ) -> Step {
        let call = Call { object, ..self.describe_os_call(function, args)? };
        self.route_os_call(function, call, args)
    }

    pub(crate) fn describe_os_call(&mut self, function: OsFunction, args: Args<'_>) -> PyResult<Call> {
        let (mut call, mut packing) = (Call::default(), Packing::new(Purpose::Report, None));
        describe(self, &mut packing, &mut call, function.name(), args, function.path_count()).map(|()| call)
    }

    /// As [`Self::start_os_call`], past the workspace.
    pub(crate) fn ask_host_os(&mut self, call: Call) -> Step {
        let step = self.ask_host(RequestKind::Os(call));
        self.then(step, CalledOs)
    }
}
