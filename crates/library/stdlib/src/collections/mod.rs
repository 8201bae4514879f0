//! `collections`

mod counter;
mod default_dict;
mod deque;
pub mod named_tuple;
mod ordered_dict;

use montane_vm::prelude::*;

const COLD: &[&str] = &["ChainMap", "UserDict", "UserList", "UserString"];
const NATIVE: &[&str] = &["OrderedDict", "_count_elements", "_deque_iterator", "_tuplegetter", "defaultdict", "deque"];

module!(
    COLLECTIONS = ModuleDef::new("collections")
        .doc("Containers beyond dict, list, set and tuple.")
        .package()
        .lazy(&[("_library_collections", COLD)])
);
module!(ACCELERATOR = ModuleDef::new("_collections").lazy(&[("collections", NATIVE)]));

#[members(COLLECTIONS)]
impl Constants {
    #[constant]
    fn __all__() -> Vec<&'static str> {
        vec![
            "ChainMap",
            "Counter",
            "OrderedDict",
            "UserDict",
            "UserList",
            "UserString",
            "defaultdict",
            "deque",
            "namedtuple",
        ]
    }

    #[constant]
    fn abc(vm: &mut Vm) -> PyResult<Value> {
        vm.import_module("_collections_abc")
    }
}

fn dict_length(dict: &Value) -> Option<usize> {
    dict.downcast::<Dict>().map(|dict| dict.len())
}

/// `key, value = pair`
pub fn unpack_pair(vm: &mut Vm, pair: &Value) -> PyResult<[Value; 2]> {
    if let Some([key, value]) = pair.exact::<Tuple>().map(|pair| &pair[..]) {
        return Ok([key.clone(), value.clone()]);
    }
    let iterator = vm.iter(pair)?;
    let key = vm.next(&iterator)?.ok_or_else(|| value_error!("need more than 0 values to unpack"))?;
    let value = vm.next(&iterator)?.ok_or_else(|| value_error!("need more than 1 value to unpack"))?;
    vm.next(&iterator)?.map_or(Ok([key, value]), |_| Err(value_error!("too many values to unpack (expected 2)")))
}

/// `for key, value in mapping.items(): visit(key, value)`
pub fn for_items(
    vm: &mut Vm,
    mapping: &Value,
    mut visit: impl FnMut(&mut Vm, &Value, Value) -> PyResult<()>,
) -> PyResult<()> {
    let iterator = iterate_items(vm, mapping)?;
    while let Some(pair) = vm.next(&iterator)? {
        let [key, value] = unpack_pair(vm, &pair)?;
        visit(vm, &key, value)?;
    }
    Ok(())
}

/// `iter(mapping.items())`
fn iterate_items(vm: &mut Vm, mapping: &Value) -> PyResult<Value> {
    let items = vm.call_method(mapping, s!("items"), &[])?;
    vm.iter(&items)
}
