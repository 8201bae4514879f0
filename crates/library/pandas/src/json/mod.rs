//! The native part of `pandas._libs._ujson`.

mod decode;
mod encode;

use montane_frames::json::write::break_lines;
use montane_vm::prelude::*;

module!(pub JSON = ModuleDef::new("pandas._libs._json"));

/// How deep values may nest, either way.
const MAX_DEPTH: usize = 1024;

#[members(JSON)]
impl LinesFunction {
    fn convert_json_to_lines(vm: &mut Vm, arr: &Ref<Str>) -> PyResult<Ref<Str>> {
        vm.charge_items(arr.byte_len())?;
        let mut text = HeapVec::new();
        text.grow(arr.byte_len() + 1)?;
        text.extend_from_slice(arr.as_bytes());
        break_lines(&mut text);
        text.push(b'\n');
        new_str(&text)
    }
}
