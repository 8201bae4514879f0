//! Instances of the program's own classes, which leave as a copy of their attributes and come back as themselves.

use std::cell::Cell;

use super::Boundary;
use crate::builtins::bytes::Bytes;
use crate::builtins::descriptor::MemberDescriptor;
use crate::heap::Weak;
use crate::object::Payload;
use crate::prelude::*;

/// The instances that have left. It keeps none of them alive.
///
/// An instance's id is its `id()` and a random number, drawn anew after a load, so that no other session and no other
/// copy of this one gives the same id to another object.
#[derive(State)]
pub(super) struct Registry {
    /// `(weak reference, id)` by `id()`.
    left: Ref<Dict>,
    after_purge: Cell<usize>,
    #[state(skip)]
    salt: Cell<Option<[u8; 8]>>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { left: Dict::empty(), after_purge: Cell::new(0), salt: Cell::new(None) }
    }
}

fn target_and_id(entry: &Value) -> Option<(Value, Value)> {
    let [weak, id] = &entry.exact::<Tuple>()?[..] else { return None };
    Some((weak.downcast::<Weak>()?.get()?, id.clone()))
}

impl Registry {
    fn purge(&self) {
        let mut left = self.left.table_mut();
        if left.len() / 2 > self.after_purge.get().max(256) {
            for position in 0..left.end() {
                if left.value_at(position).is_some_and(|entry| target_and_id(entry).is_none()) {
                    left.remove_at(position);
                }
            }
            self.after_purge.set(left.len());
        }
    }

    fn id_of(&self, vm: &mut Vm, instance: &Value) -> PyResult<Value> {
        let number = instance.id();
        let key = Value::int(number as i64);
        if let Some((_, id)) = self.left.get(vm, &key)?.as_ref().and_then(target_and_id) {
            return Ok(id);
        }
        let salt = self.salt.get().unwrap_or_else(|| {
            let mut salt = [0; 8];
            vm.host().entropy(&mut salt);
            salt
        });
        self.salt.set(Some(salt));
        let id: Value = Bytes::new(&[salt, number.to_le_bytes()].concat())?.into();
        if instance.class().allows_weak_references() {
            self.purge();
            self.left.set(vm, &key, tuple![Weak::new_in(Weak::class(), instance, None)?, &id].into())?;
        }
        Ok(id)
    }
}

/// The instance that left with this id, if it still lives.
pub(super) fn original(vm: &mut Vm, id: &Value) -> Option<Value> {
    let id = id.downcast::<Bytes>()?;
    let key = Value::int(i64::from_le_bytes(*id.last_chunk()?));
    let (instance, issued) = target_and_id(&vm.existing_state::<Boundary>()?.proxies.left.get(vm, &key).ok()??)?;
    (issued.downcast::<Bytes>()?[..] == id[..]).then_some(instance)
}

fn attributes(vm: &mut Vm, instance: &Value) -> PyResult<Ref<Dict>> {
    let class = instance.class();
    let classes = if class.member_count() > 0 { class.mro() } else { Vec::new() };
    let slots = classes.iter().rev().flat_map(|class| class.own_items());
    let slots = slots.filter_map(|(name, attr)| Some((name, attr.exact::<MemberDescriptor>()?.get(instance).ok()?)));
    let attributes = Dict::empty();
    for (name, value) in slots.chain(instance.instance_attrs()) {
        let is_special = |name: &Ref<Str>| matches!(name.as_bytes(), [b'_', b'_', .., b'_', b'_']);
        if name.exact::<Str>().is_some_and(|name| !is_special(name)) {
            attributes.set(vm, &name, value)?;
        }
    }
    Ok(attributes)
}

/// The fields of its record.
pub(super) fn export(vm: &mut Vm, instance: &Value) -> PyResult<Vec<Value>> {
    let class = instance.class();
    let id = vm.state::<Boundary>().proxies.id_of(vm, instance)?;
    let is_dataclass = class.lookup(s!("__dataclass_fields__")).is_some();
    Ok(vec![id, class.name().into(), is_dataclass.into(), attributes(vm, instance)?.into()])
}
