//! The builtin dtypes of a session, and the names under which numpy's Python finds them.

use super::classes::{self, ABSTRACT, class_of};
use super::{DTYPE, Descriptor};
use crate::prelude::*;

#[derive(State)]
#[state(name = "numpy.DTypeRegistry")]
struct Registry {
    /// By kind.
    builtins: Vec<Slot<Option<Ref<Descriptor>>>>,
    /// `np.sctypeDict`, to which a program may add.
    names: Slot<Option<Ref<Dict>>>,
}

class!(REGISTRY: Registry = ClassDef::new("@numpy.dtypes").hidden());

impl Default for Registry {
    fn default() -> Self {
        Self { builtins: vec![Slot::new(None); Kind::ALL.len()], names: Slot::new(None) }
    }
}

pub(super) fn builtin(vm: &mut Vm, kind: Kind) -> PyResult<Ref<Descriptor>> {
    let registry = vm.state::<Registry>();
    let slot = registry.builtins.get(kind as usize);
    if let Some(object) = slot.and_then(Slot::get) {
        return Ok(object);
    }
    let object = Descriptor { is_builtin: true, ..Descriptor::plain(kind) }.into_object()?;
    slot.inspect(|slot| slot.set(Some(object.clone())));
    Ok(object)
}

/// The keys of `typeinfo` that are no type's own name.
const OTHER_NAMES: [(&str, Kind); 18] = [
    ("byte", Kind::Int8),
    ("ubyte", Kind::UInt8),
    ("short", Kind::Int16),
    ("ushort", Kind::UInt16),
    ("intc", Kind::Int32),
    ("uintc", Kind::UInt32),
    ("long", Kind::Int64),
    ("ulong", Kind::UInt64),
    ("longlong", Kind::LongLong),
    ("ulonglong", Kind::ULongLong),
    ("intp", Kind::Int64),
    ("uintp", Kind::UInt64),
    ("longdouble", Kind::LongDouble),
    ("clongdouble", Kind::CLongDouble),
    ("bytes_", Kind::Bytes),
    ("str_", Kind::Unicode),
    ("object_", Kind::Object),
    ("void", Kind::Void),
];

/// The scalar class that a name such as `"float32"` stands for.
pub(super) fn class_named(vm: &mut Vm, name: &Ref<Str>) -> Option<Value> {
    vm.state::<Registry>().names.get()?.get_name(name)
}

/// Puts the DType classes into `numpy.dtypes`, whose own Python does not know them.
fn publish_classes(vm: &mut Vm) -> PyResult<()> {
    let add = vm.import_attr("numpy.dtypes", s!("_add_dtype_helper"))?;
    for class in ABSTRACT {
        vm.call(&add, &[class.to_value(), Value::none()])?;
    }
    let aliases = ["Byte", "UByte", "Short", "UShort", "Int", "UInt", "Long", "ULong"];
    for kind in Kind::ALL {
        let alias = (kind as usize).checked_sub(1).and_then(|index| aliases.get(index));
        vm.call(&add, &[class_of(kind).into(), alias.map(|alias| format!("{alias}DType")).into()])?;
    }
    Ok(())
}

/// A subclass of `np.generic` itself, and the scalar class of any other dtype.
fn scalar_class(vm: &mut Vm, value: &Value) -> PyResult<Ref<Type>> {
    match value.downcast::<Type>() {
        Some(class) if class.is_subclass(&crate::scalar::GENERIC) => Ok(class.clone()),
        _ => Ok(DType::parse(vm, value)?.scalar_class()),
    }
}

#[members(CORE)]
impl DTypeRegistryFunctions {
    #[constant]
    fn dtype() -> Value {
        DTYPE.to_value()
    }

    #[constant]
    #[name("StringDType")]
    fn string_dtype() -> Value {
        classes::STRING.to_value()
    }

    /// numpy reads this once as it is imported, before it uses `numpy.dtypes`.
    #[constant]
    fn typeinfo(vm: &mut Vm) -> PyResult<Ref<Dict>> {
        publish_classes(vm)?;
        let info = Dict::empty();
        let mut add = |name: &Ref<Str>, kind| info.set_name(name, builtin(vm, kind)?);
        for kind in Kind::ALL.into_iter().filter(|kind| *kind != Kind::String) {
            if kind.is_time() || kind.is_number() && kind == kind.canonical() {
                add(kind.name(), kind)?;
            }
            add(&Str::new(&format!("NPY_{}", kind.c_name().to_uppercase())), kind)?;
        }
        OTHER_NAMES.into_iter().try_for_each(|(name, kind)| add(&Str::new(name), kind))?;
        Ok(info)
    }

    /// Names the dictionary in which `np.dtype` looks up names of types.
    #[name("set_typeDict")]
    fn set_type_dict(vm: &mut Vm, names: &Ref<Dict>) {
        vm.state::<Registry>().names.set(Some(names.clone()));
    }

    /// Whether the first type is the second, or lies below it among the scalar types.
    fn issubdtype(vm: &mut Vm, #[named] arg1: &Value, #[named] arg2: &Value) -> PyResult<bool> {
        let (lower, upper) = (scalar_class(vm, arg1)?, scalar_class(vm, arg2)?);
        vm.is_subclass(lower.as_value(), upper.as_value())
    }
}
