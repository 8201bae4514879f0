//! `abc`

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use montane_vm::prelude::objects::{Traits, WEAK_REFERENCE, Weak, is_abstract, new_class, start_new_class};
use montane_vm::prelude::*;
use rustc_hash::FxBuildHasher;

const DEPRECATED: &[&str] = &["abstractclassmethod", "abstractproperty", "abstractstaticmethod"];
const MAX_VERDICTS: usize = 256;

module!(ABC = ModuleDef::new("abc").lazy(&[("_library_abc", DEPRECATED)]));
class!(
    ABC_META(TYPE): Type =
        ClassDef::new("abc.ABCMeta").subclassable().weak().doc("Metaclass for defining Abstract Base Classes (ABCs).")
);

/// How many classes have been registered: a refusal holds only until the next one.
#[derive(Default, State)]
struct Registrations(Cell<u64>);

class!(REGISTRATIONS: Registrations = ClassDef::new("@abc.registrations").hidden());

/// How many Python frames were running when the innermost check began to ask other classes.
#[derive(Default, State)]
struct Asking(#[state(skip)] Cell<Option<usize>>);

class!(ASKING: Asking = ClassDef::new("@abc.asking").hidden());

fn frame_count(vm: &Vm) -> usize {
    vm.all_frames().next().map_or(0, |frame| frame.depth + 1)
}

/// Protocols refuse a program's `issubclass`, but not this module's, which has no frame for them to see.
fn asking<T>(vm: &mut Vm, ask: impl FnOnce(&mut Vm) -> T) -> T {
    let state = vm.state::<Asking>();
    let outer = state.0.replace(Some(frame_count(vm)));
    let answer = ask(vm);
    state.0.set(outer);
    answer
}

/// What an abstract class knows of its virtual subclasses.
#[derive(Default, State)]
struct Registry {
    classes: RefCell<HeapVec<Ref<Weak>>>,
    /// By [`key_of`] a class: `None` for a subclass, or the count of registrations when it was refused.
    #[state(skip)]
    verdicts: RefCell<HashMap<u64, Option<u64>, FxBuildHasher>>,
}

class!(REGISTRY: Registry = ClassDef::new("_abc._abc_data").hidden());

/// A number that no other class ever has.
fn key_of(class: &Ref<Type>) -> u64 {
    if class.heap().is_some() { class.as_value().id() } else { std::ptr::from_ref::<Type>(class).addr() as u64 | 1 }
}

fn registrations(vm: &Vm) -> u64 {
    vm.existing_state::<Registrations>().map_or(0, |count| count.0.get())
}

fn registry_of(class: &Type) -> PyResult<Ref<Registry>> {
    let registry = class.lookup(s!("_abc_impl")).and_then(|registry| registry.into_ref().ok());
    registry.ok_or_else(|| type_error!("_abc_impl is set to a wrong type"))
}

impl Registry {
    fn verdict(&self, vm: &Vm, class: &Ref<Type>) -> Option<bool> {
        let refused_at = *self.verdicts.borrow().get(&key_of(class))?;
        refused_at.map_or(Some(true), |count| (count == registrations(vm)).then_some(false))
    }

    fn remember(&self, vm: &Vm, class: &Ref<Type>, is_subclass: bool) {
        let mut verdicts = self.verdicts.borrow_mut();
        if verdicts.len() >= MAX_VERDICTS {
            verdicts.clear();
        }
        verdicts.insert(key_of(class), (!is_subclass).then(|| registrations(vm)));
    }
}

fn judge(vm: &mut Vm, base: &Ref<Type>, registry: &Registry, class: &Ref<Type>) -> PyResult<bool> {
    let hooked = vm.call_method(base.as_value(), s!("__subclasshook__"), &[class.into()])?;
    if !hooked.is_not_implemented() {
        let wrong =
            || error!(exc::ASSERTION_ERROR, "__subclasshook__ must return either False, True, or NotImplemented");
        return hooked.as_bool().ok_or_else(wrong);
    }
    let registered: Vec<Value> = registry.classes.borrow().iter().filter_map(|class| class.get()).collect();
    if class.is_subclass(base) || vm.is_subclass(class.as_value(), Tuple::from_items(registered)?.as_value())? {
        return Ok(true);
    }
    let heirs = vm.call_method(base.as_value(), s!("__subclasses__"), &[])?;
    let heirs = heirs.downcast::<List>().ok_or_else(|| type_error!("__subclasses__() must return a list"))?;
    let heirs = Tuple::from_slice(&heirs.items())?;
    vm.is_subclass(class.as_value(), heirs.as_value())
}

/// Sets `__abstractmethods__`: the class's own, and those of its bases that it leaves abstract.
fn find_abstract_methods(vm: &mut Vm, class: &Ref<Type>) -> PyResult<()> {
    let mut names = Vec::new();
    for (name, value) in class.own_items() {
        vm.charge(1)?;
        names.extend(is_abstract(vm, &value)?.then_some(name));
    }
    for base in class.heap().map_or_else(Tuple::empty, |class| class.bases.get()).iter() {
        let Some(inherited) = base
            .downcast::<Type>()
            .filter(|base| base.heap().is_some())
            .and_then(|base| base.own(s!("__abstractmethods__")))
        else {
            continue;
        };
        for name in vm.collect(&inherited)? {
            if let Some(value) = vm.find_attr(class.as_value(), attribute_name(&name)?)? {
                names.extend(is_abstract(vm, &value)?.then_some(name));
            }
        }
    }
    let names = Set::frozen(vm, &names)?;
    vm.set_attr(class.as_value(), s!("__abstractmethods__"), names)
}

/// `abc.update_abstractmethods`
pub fn update_abstract_methods(vm: &mut Vm, class: &Ref<Type>) -> PyResult<()> {
    class
        .own(s!("__abstractmethods__"))
        .filter(|_| class.heap().is_some())
        .map_or(Ok(()), |_| find_abstract_methods(vm, class))
}

fn set_patterns(class: &Type, patterns: Traits) {
    class.set_traits(class.traits().without(Traits::SEQUENCE.or(Traits::MAPPING)).or(patterns));
}

fn initialize(vm: &mut Vm, class: &Ref<Type>) -> PyResult<()> {
    find_abstract_methods(vm, class)?;
    class.set(s!("_abc_impl"), Ref::new(Registry::default()).into())?;
    // `collections.abc` says with CPython's flags which patterns its classes match.
    if class.own(s!("__abc_tpflags__")).is_some() {
        match class.remove(s!("__abc_tpflags__"))?.and_then(|flags| flags.as_small_int()).unwrap_or(0) >> 5 & 3 {
            1 => set_patterns(class, Traits::SEQUENCE),
            2 => set_patterns(class, Traits::MAPPING),
            3 => return Err(type_error!("__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING")),
            _ => {}
        }
    }
    Ok(())
}

#[derive(State)]
struct Initialize;

resumable!(Initialize, "abc.initialize");

impl Sequel for Initialize {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let class = outcome?.value();
        class.downcast().map(|class| initialize(vm, class)).transpose()?;
        Ok(Flow::ready(class))
    }
}

#[members(ABC_META)]
impl MetaclassMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> Step {
        let step = match cls.lookup_after(&ABC_META, s!("__new__")).filter(|_| !cls.is(&ABC_META)) {
            Some(next) => vm
                .start_descriptor_get(next, None, cls)
                .and_then(|new| vm.finish(Ok(new)))
                .and_then(|new| vm.start_call_bound(&new, cls.as_value(), args)),
            None => start_new_class(vm, cls, args),
        };
        vm.then(step, Initialize)
    }

    /// Register a virtual subclass of an ABC.
    fn register(vm: &mut Vm, this: &Ref<Type>, #[named] subclass: Value) -> PyResult<Value> {
        let class = subclass.downcast::<Type>().ok_or_else(|| type_error!("Can only register classes"))?;
        if asking(vm, |vm| vm.is_subclass(&subclass, this.as_value()))? {
            return Ok(subclass);
        }
        if asking(vm, |vm| vm.is_subclass(this.as_value(), &subclass))? {
            return Err(runtime_error!("Refusing to create an inheritance cycle"));
        }
        let reference = Weak::new_in(&WEAK_REFERENCE, &subclass, None)?;
        registry_of(this)?.classes.borrow_mut().add(reference)?;
        vm.state::<Registrations>().0.update(|count| count.wrapping_add(1));
        if let Some(pattern) = [Traits::SEQUENCE, Traits::MAPPING].into_iter().find(|it| this.traits().has(*it)) {
            class.descendants().iter().chain([class]).for_each(|class| set_patterns(class, pattern));
        }
        Ok(subclass)
    }

    /// Override for isinstance(instance, cls).
    fn __instancecheck__(vm: &mut Vm, this: &Ref<Type>, instance: &Value) -> PyResult<bool> {
        let class = instance.class();
        let claimed = if class.can_disguise() { vm.find_attr(instance, s!("__class__"))? } else { None };
        let claimed = claimed.unwrap_or_else(|| class.to_value());
        let is_honest = claimed.is(class.as_value());
        if let Some(verdict) = registry_of(this)?.verdict(vm, &class).filter(|_| is_honest) {
            return Ok(verdict);
        }
        let mut check = |class: Value| {
            asking(vm, |vm| vm.call_method(this.as_value(), s!("__subclasscheck__"), &[class]))
                .and_then(|it| vm.truth(&it))
        };
        Ok(check(claimed)? || (!is_honest && check(class.into())?))
    }

    /// Override for issubclass(subclass, cls).
    fn __subclasscheck__(vm: &mut Vm, this: &Ref<Type>, subclass: &Value) -> PyResult<bool> {
        let class = subclass.downcast::<Type>().ok_or_else(|| type_error!("issubclass() arg 1 must be a class"))?;
        let registry = registry_of(this)?;
        if let Some(verdict) = registry.verdict(vm, class) {
            return Ok(verdict);
        }
        asking(vm, |vm| judge(vm, this, &registry, class)).inspect(|&verdict| registry.remember(vm, class, verdict))
    }

    fn _abc_registry_clear(this: &Ref<Type>) -> PyResult<()> {
        registry_of(this).map(|registry| drop(registry.classes.take()))
    }

    fn _abc_caches_clear(this: &Ref<Type>) -> PyResult<()> {
        registry_of(this).map(|registry| registry.verdicts.borrow_mut().clear())
    }
}

#[members(ABC)]
impl Functions {
    #[constant]
    fn ABC(vm: &mut Vm) -> PyResult<Ref<Type>> {
        let mut namespace = Table::default();
        namespace.set_name(s!("__module__"), s!("abc").into())?;
        namespace.set_name(s!("__slots__"), Tuple::empty().into())?;
        namespace.set_name(
            s!("__doc__"),
            "Helper class that provides a standard way to create an ABC using\ninheritance.\n".into(),
        )?;
        let class = new_class(vm, &ABC_META, s!("ABC"), &Tuple::empty(), namespace)?;
        initialize(vm, &class).map(|()| class)
    }

    /// A decorator indicating abstract methods.
    fn abstractmethod(vm: &mut Vm, #[named] funcobj: Value) -> PyResult<Value> {
        vm.set_attr(&funcobj, s!("__isabstractmethod__"), true).map(|()| funcobj)
    }

    /// Recalculate the set of abstract methods of an abstract class.
    fn update_abstractmethods(vm: &mut Vm, #[named] cls: Value) -> PyResult<Value> {
        cls.downcast().map(|class| update_abstract_methods(vm, class)).transpose()?;
        Ok(cls)
    }

    /// Whether this module called the function that is `depth` frames down.
    fn _is_caller(vm: &mut Vm, depth: i64) -> bool {
        let beneath = usize::try_from(depth).ok().and_then(|depth| frame_count(vm).checked_sub(depth));
        beneath.is_some() && vm.existing_state::<Asking>().is_some_and(|asking| asking.0.get() == beneath)
    }

    /// Returns the current ABC cache token.
    fn get_cache_token(vm: &mut Vm) -> u64 {
        registrations(vm)
    }
}
