//! How a class relates to others: its metaclass, the base that lays it out, its order and its subclasses.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::TYPE;
use crate::heap::{WEAK_REFERENCE, Weak};
use crate::native::Native;
use crate::object::{ClassEntry, Traits};
use crate::prelude::*;

pub fn most_derived_metaclass(metaclass: &Ref<Type>, bases: &[Value]) -> PyResult<Ref<Type>> {
    bases.iter().map(Value::class).try_fold(metaclass.clone(), |winner, other| match () {
        () if winner.is_subclass(&other) => Ok(winner),
        () if other.is_subclass(&winner) => Ok(other),
        () => Err(type_error!(
            "metaclass conflict: the metaclass of a derived class must be a (non-strict) subclass of the metaclasses \
             of all its bases"
        )),
    })
}

/// The class that last added to the layout of `class`'s instances.
fn solid_base(class: &Ref<Type>) -> Ref<Type> {
    let mut solid = class.clone();
    while let Some(base) = solid.base()
        && base.payload_class().is(solid.payload_class())
        && base.member_count() == solid.member_count()
        // A dump can make the chain of bases a cycle, but not one of orders that grow shorter.
        && base.mro_len() < solid.mro_len()
    {
        solid = base;
    }
    solid
}

/// The base whose layout includes those of all the others.
pub(super) fn best_base(bases: &[Value]) -> PyResult<Ref<Type>> {
    let mut best: Option<&Ref<Type>> = None;
    for base in bases {
        let base = base.downcast::<Type>().ok_or_else(|| type_error!("bases must be types"))?;
        if !base.traits().has(Traits::SUBCLASSABLE) {
            return Err(type_error!("type '{}' is not an acceptable base type", base.message_name()));
        }
        match best.map(|best| (solid_base(best), solid_base(base))) {
            Some((winner, other)) if winner.is_subclass(&other) => {}
            Some((winner, other)) if !other.is_subclass(&winner) => {
                return Err(type_error!("multiple bases have instance lay-out conflict"));
            }
            _ => best = Some(base),
        }
    }
    best.cloned().ok_or_else(|| type_error!("bases must be types"))
}

pub(super) fn bases_of(class: &Type) -> Ref<Tuple> {
    match (class.heap(), class.base(), class.def().and_then(|def| def.second_base)) {
        (Some(class), ..) => class.bases.get(),
        (_, Some(base), Some(second)) => tuple![base, second],
        (_, Some(base), None) => tuple![base],
        (_, None, _) => Tuple::empty(),
    }
}

/// The C3 linearisation of the bases.
fn linearize(vm: &mut Vm, bases: &[Value]) -> PyResult<Vec<Ref<Type>>> {
    let bases: Vec<Ref<Type>> = bases.iter().filter_map(Value::downcast).cloned().collect();
    vm.charge_items(bases.iter().map(|base| base.mro_len()).sum())?;
    if let [only] = &bases[..] {
        return Ok(only.mro());
    }
    let mut seen = rustc_hash::FxHashSet::default();
    if let Some(repeated) = bases.iter().find(|base| !seen.insert(base.as_value().bits())) {
        return Err(type_error!("duplicate base class {}", repeated.name()));
    }
    let orders: Vec<Vec<Ref<Type>>> = bases.iter().map(|base| base.mro()).chain([bases.clone()]).collect();
    let mut remaining: Vec<&[Ref<Type>]> = orders.iter().map(Vec::as_slice).collect();
    let mut in_tails = FxHashMap::<u64, usize>::default();
    for class in remaining.iter().flat_map(|order| order.iter().skip(1)) {
        *in_tails.entry(class.as_value().bits()).or_default() += 1;
    }
    let mut merged = Vec::new();
    loop {
        vm.charge_items(remaining.len())?;
        let mut heads = remaining.iter().filter_map(|order| order.first());
        let Some(next) = heads.find(|head| in_tails.get(&head.as_value().bits()).is_none_or(|&count| count == 0))
        else {
            break;
        };
        merged.push(next.clone());
        for order in remaining.iter_mut().filter(|order| order.first().is_some_and(|head| head.is(next))) {
            *order = &order[1..];
            if let Some(head) = order.first() {
                in_tails.entry(head.as_value().bits()).and_modify(|count| *count -= 1);
            }
        }
    }
    seen.clear();
    let stuck = remaining.iter().filter_map(|order| order.first()).filter(|head| seen.insert(head.as_value().bits()));
    let names: Vec<String> = stuck.map(|head| head.name().to_string()).collect();
    if names.is_empty() {
        return Ok(merged);
    }
    Err(type_error!("Cannot create a consistent method resolution order (MRO) for bases {}", names.join(", ")))
}

/// Gives the class the order that its metaclass's `mro` computes.
pub(super) fn update_order(vm: &mut Vm, class: &Ref<Type>) -> PyResult<()> {
    let method = class.as_value().class().lookup(s!("mro")).filter(|method| !Native::is_member(method, &TYPE, "mro"));
    let Some(method) = method else { return class.set_ancestors(&linearize(vm, &bases_of(class))?) };
    let step = vm.start_class_function(method, class.as_value(), Args::default());
    let order = vm.finish(step)?;
    let (solid, mut ancestors) = (solid_base(class), Vec::new());
    for entry in vm.collect(&order)? {
        let entry: Ref<Type> =
            entry.into_ref().map_err(|other| type_error!("mro() returned a non-class ('{}')", other.type_name()))?;
        if !solid.is_subclass(&solid_base(&entry)) {
            return Err(type_error!("mro() returned base with unsuitable layout ('{}')", entry.message_name()));
        }
        ancestors.extend(Some(entry).filter(|entry| !entry.is(class)));
    }
    class.set_ancestors(&ancestors)
}

/// The classes that name a builtin class among their bases. Builtin classes are static, and cannot list them.
#[derive(Default, State)]
struct Heirs(RefCell<HeapVec<Ref<Weak>>>);

class!(HEIRS: Heirs = ClassDef::new("@heirs").hidden());

/// Makes the class known to `__subclasses__`, which lists in the order of the identities that this issues.
pub(super) fn enlist(vm: &mut Vm, class: &Ref<Type>) -> PyResult<()> {
    class.as_value().id();
    if bases_of(class).iter().all(Value::is_counted) {
        return Ok(());
    }
    let reference = Weak::new_in(&WEAK_REFERENCE, class.as_value(), None)?;
    let state = vm.state::<Heirs>();
    let mut heirs = state.0.borrow_mut();
    if heirs.len() == heirs.capacity() {
        heirs.retain(|heir| heir.get().is_some());
        let live = heirs.len();
        heirs.grow(live)?;
    }
    heirs.add(reference)
}

/// `type.__subclasses__(class)`
pub fn subclasses(vm: &mut Vm, class: &Ref<Type>) -> PyResult<Vec<Ref<Type>>> {
    let (mut builtin, mut made) = (Vec::new(), class.descendants());
    if class.heap().is_none() {
        let public =
            inventory::iter::<ClassEntry>().filter(|it| it.0.def().is_some_and(|def| !def.name.starts_with('@')));
        builtin.extend(public.map(|entry| Ref::clone(entry.0)));
        builtin.sort_by_key(|class| class.def().map(|def| def.name));
        made.extend(vm.state::<Heirs>().0.borrow().iter().filter_map(|heir| heir.get()?.into_ref().ok()));
    }
    vm.charge(builtin.len() + made.len())?;
    made.sort_by_cached_key(|class| class.as_value().id());
    made.dedup_by(|a, b| a.is(b));
    builtin.append(&mut made);
    builtin.retain(|other| bases_of(other).iter().any(|base| base.is(class.as_value())));
    Ok(builtin)
}

/// Assigns `__bases__`.
fn replace_bases(vm: &mut Vm, class: &Ref<Type>, bases: &Value) -> PyResult<()> {
    let (heap, name) = (class.mutable(s!("__bases__"))?, class.message_name());
    let bases = bases
        .downcast::<Tuple>()
        .ok_or_else(|| type_error!("can only assign tuple to {name}.__bases__, not {}", bases.type_name()))?;
    if bases.is_empty() {
        return Err(type_error!("can only assign non-empty tuple to {name}.__bases__, not ()"));
    }
    for base in bases.iter() {
        let not_class = || type_error!("{name}.__bases__ must be tuple of classes, not '{}'", base.type_name());
        if base.downcast::<Type>().ok_or_else(not_class)?.is_subclass(class) {
            return Err(type_error!("a __bases__ item causes an inheritance cycle"));
        }
    }
    let (base, old_base) = (best_base(bases)?, heap.base.get());
    if !base.lays_out_like(&old_base) {
        let part = if base.heap().is_some() == old_base.heap().is_some() { "object layout" } else { "deallocator" };
        let (new, old) = (base.message_name(), old_base.message_name());
        return Err(type_error!("__bases__ assignment: '{new}' {part} differs from '{old}'"));
    }
    let mut affected: Vec<_> = class.descendants().iter().chain([class]).map(|class| class.mro()).collect();
    affected.sort_by_key(Vec::len);
    let old_bases = heap.bases.replace(bases.clone());
    heap.base.set(base);
    if let Err(error) = affected.iter().try_for_each(|order| update_order(vm, &order[0])) {
        heap.bases.set(old_bases);
        heap.base.set(old_base);
        affected.iter().try_for_each(|order| order[0].set_ancestors(&order[1..]))?;
        return Err(error);
    }
    enlist(vm, class)
}

#[members(TYPE)]
impl ClassLineage {
    /// Return a type's method resolution order.
    fn mro(vm: &mut Vm, this: &Ref<Type>) -> PyResult<Vec<Ref<Type>>> {
        Ok(std::iter::once(this.clone()).chain(linearize(vm, &bases_of(this))?).collect())
    }

    /// Return a list of immediate subclasses.
    fn __subclasses__(vm: &mut Vm, this: &Ref<Type>) -> PyResult<Vec<Ref<Type>>> {
        subclasses(vm, this)
    }

    #[getter]
    fn __mro__(this: &Ref<Type>) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(this.mro())
    }

    #[getter]
    fn __base__(this: &Ref<Type>) -> Option<Ref<Type>> {
        this.base()
    }

    #[getter]
    fn __bases__(this: &Ref<Type>) -> Ref<Tuple> {
        bases_of(this)
    }

    #[setter]
    fn set___bases__(vm: &mut Vm, this: &Ref<Type>, bases: Given<&Value>) -> PyResult<()> {
        replace_bases(vm, this, super::attributes::assigned(this, s!("__bases__"), bases)?)
    }
}
