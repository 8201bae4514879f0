//! The names that the program leaves for its host to define.

use montane_types::{Item, Packed};
use xxhash_rust::xxh3::Xxh3Default;

use super::calls::{HostFunction, start_lookup};
use super::{Boundary, unpack};
use crate::builtins::BUILTINS;
use crate::builtins::bytes::Bytes;
use crate::prelude::*;

const MAX_KNOWN_FUNCTIONS: usize = 1024;

#[derive(State)]
struct HostNames {
    /// `(fingerprint, value)` of what the host last gave for each name.
    given: Ref<Dict>,
    /// The names of builtins that this feed's host defines, as keys.
    overriding: Ref<Dict>,
}

class!(HOST_NAMES: HostNames = ClassDef::new("@host_names").hidden());

impl Default for HostNames {
    fn default() -> Self {
        Self { given: Dict::empty(), overriding: Dict::empty() }
    }
}

/// Begins a feed whose host defines `names`. What an earlier one gave for them must be asked for again.
pub fn offer_names(vm: &mut Vm, names: &[String]) -> PyResult<()> {
    if let Some(state) = vm.existing_state::<HostNames>().filter(|state| !state.overriding.is_empty()) {
        state.overriding.table_mut().clear();
        vm.heap().invalidate_globals();
    }
    let known = vm.existing_state::<Boundary>().map(|boundary| boundary.names.clone());
    for name in names.iter().map(|name| Str::new(name)) {
        if let Some(known) = &known {
            known.table_mut().remove_name(&name);
        }
        if BUILTINS.declares(&name) {
            vm.state::<HostNames>().overriding.set_name(&name, ())?;
            vm.heap().invalidate_globals();
        }
    }
    Ok(())
}

/// Whether the host's `name` hides the builtin from `code`. Modules keep the builtin, as they do beside an input.
pub fn overrides_builtin(vm: &Vm, code: &Code, name: &Ref<Str>) -> bool {
    vm.existing_state::<HostNames>().is_some_and(|state| state.overriding.get_name(name).is_some())
        && code.globals().is(&vm.roots.main.dict)
        && !code.source.text.is_empty()
}

/// The value of a name that is neither a global nor a builtin; exhausted if the host has none either.
///
/// A name that is about to be `called` is taken for a host function, so that the call pauses once and not twice.
pub fn start_unknown_name(vm: &mut Vm, name: &Ref<Str>, called: bool) -> Step {
    // The embedded library tries names that exist on other platforms, and must not find the host's.
    if vm.all_frames().next().is_some_and(|frame| frame.code().source.text.is_empty()) {
        return Ok(Flow::exhausted());
    }
    if let Some(value) = vm.existing_state::<Boundary>().and_then(|boundary| boundary.names.get_name(name)) {
        return Ok(Flow::ready(value));
    }
    if let Some(step) = super::agent::start_tool_class(vm, name) {
        return step;
    }
    if called {
        let (function, known) = (HostFunction::new(name, None), vm.host_functions.get_mut());
        if known.len() >= MAX_KNOWN_FUNCTIONS {
            known.clear();
        }
        return known.set_name(name, function.to_value()).map(|()| Flow::ready(function));
    }
    start_lookup(vm, name, None)
}

/// The value that the host has given for `name`. If that is what it gave before, the program keeps its copy, with any
/// changes that it has made to it.
pub(super) fn take_value(vm: &mut Vm, name: &Ref<Str>, packed: &Packed) -> PyResult<Value> {
    let (given, fingerprint) = (vm.state::<HostNames>().given.clone(), fingerprint(packed));
    let if_same = |entry: Value| {
        let [earlier, value] = &entry.exact::<Tuple>()?[..] else { return None };
        (earlier.downcast::<Bytes>()?[..] == fingerprint).then(|| value.clone())
    };
    let earlier = given.table_mut().remove_name(name);
    let value = earlier.and_then(if_same).map_or_else(|| unpack(vm, packed), Ok)?;
    given.set_name(name, tuple![Bytes::new(&fingerprint)?, &value]).map(|()| value)
}

pub(super) fn remember(vm: &mut Vm, name: &Ref<Str>, value: &Value) -> PyResult<()> {
    vm.host_functions.get_mut().clear();
    vm.state::<Boundary>().names.set_name(name, value)
}

/// A hash that ignores which parts the host has marked as perhaps recurring, since that varies for one value.
fn fingerprint(packed: &Packed) -> [u8; 16] {
    let (mut reader, mut hasher) = (packed.reader(), Xxh3Default::new());
    let (mut items, mut slots) = (0_u64, Vec::new());
    // The bytes since the last mark or reference, which are hashed in one piece.
    let mut run = reader.unread();
    while let (left, Ok(item)) = (reader.unread().len(), reader.item()) {
        if let Item::Define | Item::Ref(_) = item {
            hasher.update(&run[..run.len() - left]);
            run = reader.unread();
        }
        match item {
            Item::Define => slots.push(items),
            Item::Ref(slot) => hasher.update(&(!slots[slot]).to_be_bytes()),
            _ => items += 1,
        }
    }
    hasher.update(run);
    hasher.digest128().to_le_bytes()
}
