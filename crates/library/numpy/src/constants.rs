//! The small things that numpy's Python expects of its compiled module: constants, settings and docstrings.

use std::cell::Cell;

use crate::arguments::named_axis;
use crate::prelude::*;

macro_rules! constants {
    ($($name:ident = $value:expr),* $(,)?) => {
        #[members(CORE)]
        impl Constants {$(
            #[constant]
            #[allow(non_snake_case)]
            fn $name() -> Value {
                Value::from($value)
            }
        )*}
    };
}

constants!(
    ALLOW_THREADS = 1,
    BUFSIZE = 8192,
    MAXDIMS = crate::arguments::MAX_DIMENSIONS,
    CLIP = 0,
    WRAP = 1,
    RAISE = 2,
    ITEM_HASOBJECT = 1,
    LIST_PICKLE = 2,
    ITEM_IS_POINTER = 4,
    NEEDS_INIT = 8,
    NEEDS_PYAPI = 16,
    USE_GETITEM = 32,
    USE_SETITEM = 64,
    MAY_SHARE_BOUNDS = 0,
    MAY_SHARE_EXACT = -1,
    tracemalloc_domain = 389_047,
    __version__ = "3.1",
    error = exc::EXCEPTION.to_value(),
    // There is no C interface, and programs learn nothing of the host's processor.
    _ARRAY_API = (),
    __cpu_features__ = Dict::empty(),
    __cpu_targets_info__ = Dict::empty(),
    __cpu_baseline__ = List::empty(),
    __cpu_dispatch__ = List::empty(),
);

/// Programs can read these back, though they change nothing here.
#[derive(Default, State)]
#[state(name = "numpy.Settings")]
struct Settings {
    huge_pages: Cell<bool>,
}

class!(SETTINGS: Settings = ClassDef::new("numpy._Settings").hidden());

#[members(CORE)]
impl Functions {
    fn _get_ndarray_c_version() -> i64 {
        0x200_0000
    }

    fn _get_madvise_hugepage(vm: &mut Vm) -> bool {
        vm.state::<Settings>().huge_pages.get()
    }

    fn _set_madvise_hugepage(vm: &mut Vm, enabled: bool) -> bool {
        vm.state::<Settings>().huge_pages.replace(enabled)
    }

    /// Products report floating-point errors as other operations do.
    fn _blas_supports_fpe(_setting: &Value) -> bool {
        true
    }

    /// Importing numpy twice does no harm here.
    fn _reload_guard() {}

    fn set_datetimeparse_function(_args: Args<'_>) -> PyResult<()> {
        Err(runtime_error!("This function has been removed"))
    }

    fn get_handler_name(array: Option<&Ref<NdArray>>) -> Option<&'static str> {
        array.is_none_or(|array| array.base().is_none()).then_some("default_allocator")
    }

    fn get_handler_version(array: Option<&Ref<NdArray>>) -> Option<i64> {
        array.is_none_or(|array| array.base().is_none()).then_some(1)
    }

    fn normalize_axis_index(
        vm: &mut Vm,
        #[named] axis: i64,
        #[named] ndim: i32,
        #[named] msg_prefix: Option<Value>,
    ) -> PyResult<usize> {
        named_axis(vm, axis, ndim.max(0) as usize, msg_prefix.into())
    }

    /// A docstring may start with a signature, above a line of two dashes.
    fn add_docstring(vm: &mut Vm, object: &Value, docstring: &Ref<Str>) -> PyResult<()> {
        const END: &[u8] = b")\n--\n\n";
        let text = docstring.as_bytes();
        vm.charge_bytes(text.len())?;
        let bounds = memchr::memchr(b'(', text).zip(memchr::memmem::find(text, END));
        let signature = bounds.and_then(|(start, end)| Some((text.get(start..=end)?, &text[end + END.len()..])));
        let doc = signature.map_or_else(|| docstring.clone(), |(_, rest)| docstring.piece(rest));
        if vm.assign_to_builtin(object, "__doc__", doc.to_value())? {
            let Some((signature, _)) = signature else { return Ok(()) };
            return vm.assign_to_builtin(object, "__text_signature__", docstring.piece(signature).into()).map(drop);
        }
        let is_documented = vm.find_attr(object, s!("__doc__"))?.is_some_and(|doc| !doc.is_none());
        if is_documented {
            return Err(runtime_error!("object already has a docstring"));
        }
        vm.set_attr(object, s!("__doc__"), doc)
    }
}
