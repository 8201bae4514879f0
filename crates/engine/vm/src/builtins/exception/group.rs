//! Exception groups, and `except*`.

use rustc_hash::FxHashSet;

use super::Exception;
use crate::builtins::INTRINSICS;
use crate::native::plural;
use crate::prelude::*;

const MESSAGE: usize = 0;
const EXCEPTIONS: usize = 1;

/// The members of a group; `None` for any other value.
pub fn members_of(group: &Value) -> Option<Ref<Tuple>> {
    let members = || group.member(EXCEPTIONS).and_then(|members| members.into_ref().ok()).unwrap_or_else(Tuple::empty);
    group.is_instance(&exc::BASE_EXCEPTION_GROUP).then(members)
}

/// `BaseExceptionGroup(message, exceptions)`, which is an `ExceptionGroup` if it can be.
pub fn new_group(vm: &mut Vm, message: impl Into<Value>, exceptions: impl Into<Value>) -> PyResult<Value> {
    vm.call(exc::BASE_EXCEPTION_GROUP.as_value(), &[message.into(), exceptions.into()])
}

enum Matcher<'a> {
    Classes(&'a Value),
    Predicate(&'a Value),
    /// These very exceptions, by their bits.
    Leaves(FxHashSet<u64>),
}

fn classes_in(value: &Value) -> &[Value] {
    value.downcast::<Tuple>().map_or(std::slice::from_ref(value), |classes| classes)
}

fn all_derive_from(classes: &Value, base: &Class) -> bool {
    classes_in(classes).iter().all(|class| class.downcast::<Type>().is_some_and(|class| class.is_subclass(base)))
}

impl<'a> Matcher<'a> {
    fn new(vm: &Vm, condition: &'a Value) -> PyResult<Self> {
        if vm.is_callable(condition) && condition.downcast::<Type>().is_none() {
            Ok(Self::Predicate(condition))
        } else if all_derive_from(condition, &exc::BASE_EXCEPTION) {
            Ok(Self::Classes(condition))
        } else {
            Err(type_error!(
                "expected an exception type, a tuple of exception types, or a callable (other than a class)"
            ))
        }
    }

    fn matches(&self, vm: &mut Vm, exception: &Value) -> PyResult<bool> {
        match self {
            Self::Classes(classes) => {
                vm.charge_items(classes_in(classes).len())?;
                Ok(classes_in(classes).iter().filter_map(Value::downcast).any(|class| exception.is_instance(class)))
            }
            Self::Predicate(test) => {
                vm.call(test, std::slice::from_ref(exception)).and_then(|verdict| vm.truth(&verdict))
            }
            Self::Leaves(leaves) => Ok(leaves.contains(&exception.bits())),
        }
    }

    /// The part of `exception` that matches, and the rest if that is wanted.
    fn split(&self, vm: &mut Vm, exception: &Value, with_rest: bool) -> PyResult<[Option<Value>; 2]> {
        vm.charge(1)?;
        if self.matches(vm, exception)? {
            return Ok([Some(exception.clone()), None]);
        }
        let Some(members) = members_of(exception) else { return Ok([None, with_rest.then(|| exception.clone())]) };
        let mut parts = [HeapVec::new(), HeapVec::new()];
        for member in members.iter() {
            let split = vm.guard_stack(|vm| self.split(vm, member, with_rest))?;
            parts.iter_mut().zip(split).try_for_each(|(part, piece)| part.add_all(piece.as_slice()))?;
        }
        let [matched, rest] = parts;
        Ok([subset(vm, exception, matched)?, subset(vm, exception, rest)?])
    }
}

/// A group like `group` that has these members.
fn subset(vm: &mut Vm, group: &Value, members: HeapVec<Value>) -> PyResult<Option<Value>> {
    let Some(original) = group.downcast::<Exception>().filter(|_| !members.is_empty()) else { return Ok(None) };
    let derived = vm.call_method(group, s!("derive"), &[members.into()])?;
    let copy = derived.downcast::<Exception>().filter(|_| derived.is_instance(&exc::BASE_EXCEPTION_GROUP));
    let copy = copy.ok_or_else(|| type_error!("derive must return an instance of BaseExceptionGroup"))?;
    copy.traceback.set(original.traceback.get());
    copy.context.set(original.context.get());
    copy.cause.set(original.cause.get());
    copy.suppress_context.set(true);
    if let Some(notes) = vm.find_attr(group, s!("__notes__"))?.filter(is_sequence) {
        let notes = vm.collect(&notes)?;
        vm.set_attr(&derived, s!("__notes__"), notes)?;
    }
    Ok(Some(derived))
}

fn is_sequence(value: &Value) -> bool {
    value.downcast::<Dict>().is_none() && value.class().lookup(s!("__getitem__")).is_some()
}

class_getitem!(exc::BASE_EXCEPTION_GROUP, GroupSubscript);

#[members(exc::BASE_EXCEPTION_GROUP)]
impl GroupMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Exception>> {
        let [message, exceptions] = args.positional() else {
            let given = args.positional().len();
            return Err(type_error!("BaseExceptionGroup.__new__() takes exactly 2 arguments ({given} given)"));
        };
        if message.downcast::<Str>().is_none() {
            let given = if message.is_none() { "None".into() } else { message.type_name() };
            return Err(type_error!("BaseExceptionGroup.__new__() argument 1 must be str, not {given}"));
        }
        if !is_sequence(exceptions) {
            return Err(type_error!("second argument (exceptions) must be a sequence"));
        }
        let members = vm.collect(exceptions)?;
        if members.is_empty() {
            return Err(value_error!("second argument (exceptions) must be a non-empty sequence"));
        }
        if let Some(index) = members.iter().position(|member| member.downcast::<Exception>().is_none()) {
            return Err(value_error!("Item {index} of second argument (exceptions) is not an exception"));
        }
        let class = match members.iter().all(|member| member.is_instance(&exc::EXCEPTION)) {
            true if cls.is(&exc::BASE_EXCEPTION_GROUP) => &exc::EXCEPTION_GROUP,
            false if cls.is(&exc::EXCEPTION_GROUP) => {
                return Err(type_error!("Cannot nest BaseExceptions in an ExceptionGroup"));
            }
            false if cls.is_subclass(&exc::EXCEPTION) => {
                return Err(type_error!("Cannot nest BaseExceptions in '{}'", cls.message_name()));
            }
            _ => cls,
        };
        let this = Ref::with_class(class, Exception::new(tuple![message, exceptions]))?;
        this.as_value().set_member(MESSAGE, Some(message.clone()));
        this.as_value().set_member(EXCEPTIONS, Some(Tuple::from_items(members)?.into()));
        Ok(this)
    }

    fn __str__(vm: &mut Vm, this: &Value) -> PyResult<String> {
        let count = members_of(this).map_or(0, |members| members.len());
        Ok(format!("{} ({count} sub-exception{})", vm.str(&this.member(MESSAGE).into())?, plural(count)))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Exception>) -> PyResult<String> {
        let (group, args) = (this.as_value(), this.args.get());
        let members = match (&args[..], members_of(group)) {
            ([_, given], Some(members)) if given.downcast::<List>().is_some() => List::from_slice(&members)?.into(),
            (_, members) => members.into(),
        };
        Ok(format!("{}({}, {})", group.class().name(), vm.repr(&group.member(MESSAGE).into())?, vm.repr(&members)?))
    }

    fn derive(vm: &mut Vm, this: &Value, excs: Value) -> PyResult<Value> {
        new_group(vm, this.member(MESSAGE), excs)
    }

    fn split(vm: &mut Vm, this: &Value, matcher_value: &Value) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(Matcher::new(vm, matcher_value)?.split(vm, this, true)?)
    }

    fn subgroup(vm: &mut Vm, this: &Value, matcher_value: &Value) -> PyResult<Option<Value>> {
        Matcher::new(vm, matcher_value)?.split(vm, this, false).map(|[matched, _]| matched)
    }

    #[getter]
    fn message(this: &Value) -> Option<Value> {
        this.member(MESSAGE)
    }

    #[getter]
    fn exceptions(this: &Value) -> Option<Ref<Tuple>> {
        members_of(this)
    }
}

/// Whether `part` was split from `whole` and raised again as it was.
fn is_reraised(part: &Value, whole: &Exception) -> bool {
    fn same<T>(a: Option<Ref<T>>, b: Option<Ref<T>>) -> bool {
        Value::from(a).is(&b.into())
    }
    part.downcast::<Exception>().is_some_and(|part| {
        same(part.traceback.get(), whole.traceback.get())
            && same(part.cause.get(), whole.cause.get())
            && same(part.context.get(), whole.context.get())
    })
}

#[members(INTRINSICS)]
impl StarClauses {
    fn split_exception_group(vm: &mut Vm, exception: &Value, class: &Value) -> PyResult<Value> {
        if !all_derive_from(class, &exc::BASE_EXCEPTION) {
            return Err(type_error!("catching classes that do not inherit from BaseException is not allowed"));
        }
        if classes_in(class).iter().any(|class| all_derive_from(class, &exc::BASE_EXCEPTION_GROUP)) {
            return Err(type_error!("catching ExceptionGroups with except* is not allowed. Use except instead."));
        }
        match (Matcher::Classes(class).matches(vm, exception)?, members_of(exception)) {
            (true, Some(_)) => Ok((exception, ()).into()),
            (true, None) => Ok((new_group(vm, "", (exception,))?, ()).into()),
            (false, None) => Ok(((), exception).into()),
            (false, Some(_)) => {
                let (parts, name) =
                    (vm.call_method(exception, s!("split"), std::slice::from_ref(class))?, exception.type_name());
                match parts.exact::<Tuple>().map(|parts| &parts[..]) {
                    Some([matched, _, ..]) if matched.is_none() => Ok(((), exception).into()),
                    Some([matched, rest, ..]) => Ok((matched, rest).into()),
                    Some(few) => {
                        Err(type_error!("{name}.split must return a 2-tuple, got tuple of size {}", few.len()))
                    }
                    None => Err(type_error!("{name}.split must return a tuple, not {}", parts.type_name())),
                }
            }
        }
    }

    fn merge_exception_group(vm: &mut Vm, original: &Ref<Exception>, raised: Items) -> PyResult<Option<Value>> {
        let mut raised = raised.0.into_iter().filter(|exception| !exception.is_none());
        if members_of(original.as_value()).is_none() {
            // At most one clause ran.
            return Ok(raised.next());
        }
        let (mut reraised, mut fresh): (Vec<_>, Vec<_>) = raised.partition(|part| is_reraised(part, original));
        let mut leaves = FxHashSet::default();
        while let Some(part) = reraised.pop() {
            vm.charge(1)?;
            match members_of(&part) {
                Some(members) => reraised.add_all(&members)?,
                None => drop(leaves.insert(part.bits())),
            }
        }
        let [kept, _] = Matcher::Leaves(leaves).split(vm, original.as_value(), false)?;
        fresh.extend(kept);
        if fresh.len() > 1 { new_group(vm, "", fresh).map(Some) } else { Ok(fresh.pop()) }
    }
}
