//! `mappingproxy`: a read-only view of a mapping, or of a class's namespace.

use crate::native::{Native, Role};
use crate::prelude::*;

/// The payload of `mappingproxy`: what it gives read-only access to.
#[derive(State)]
pub enum MappingProxy {
    /// Any mapping.
    Mapping(Value),
    /// The `__dict__` of a class.
    Namespace(Ref<Type>),
}

class!(
    /// The class `mappingproxy`.
    pub MAPPING_PROXY: MappingProxy = ClassDef::new("mappingproxy").hidden().mapping()
);

/// A builtin class's constant is stored as the function that computes it.
fn resolve(vm: &mut Vm, entry: Value) -> PyResult<Value> {
    entry
        .exact::<Native>()
        .filter(|native| native.def.role == Role::Constant)
        .map_or(Ok(entry.clone()), |it| vm.constant(it))
}

impl MappingProxy {
    /// For a class, this is its `__dict__`.
    pub fn new(mapping: Value) -> Ref<Self> {
        Ref::new(mapping.into_ref().map_or_else(Self::Mapping, Self::Namespace))
    }

    /// The mapping, or a dict of what the namespace has now.
    pub fn mapping(&self, vm: &mut Vm) -> PyResult<Value> {
        match self {
            Self::Mapping(mapping) => Ok(mapping.clone()),
            Self::Namespace(class) => {
                let dict = Dict::empty();
                for (key, entry) in class.own_items() {
                    vm.charge(1)?;
                    let value = resolve(vm, entry)?;
                    dict.set(vm, &key, value)?;
                }
                Ok(dict.into())
            }
        }
    }

    /// A mapping that agrees with the proxy about `key`.
    fn mapping_for(&self, vm: &mut Vm, key: &Value) -> PyResult<Value> {
        let (Self::Namespace(class), Some(name)) = (self, key.exact::<Str>()) else { return self.mapping(vm) };
        let dict = Dict::empty();
        if let Some(entry) = class.own(name) {
            dict.set_name(name, resolve(vm, entry)?)?;
        }
        Ok(dict.into())
    }

    fn forward(&self, vm: &mut Vm, method: &Ref<Str>) -> Step {
        let mapping = self.mapping(vm)?;
        vm.start_call_method(&mapping, method, &[])
    }
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<MappingProxy>, other: &Value) -> Step {
    let mapping = this.mapping(vm)?;
    vm.start_compare(op, &mapping, other)
}

fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    let mut unwrap = |value: &Value| value.exact::<MappingProxy>().map_or(Ok(value.clone()), |proxy| proxy.mapping(vm));
    let (left, right) = (unwrap(left)?, unwrap(right)?);
    vm.binary(op, &left, &right)
}

crate::rich_comparisons!(MAPPING_PROXY, ProxyComparisons, &Ref<MappingProxy>, compare);
crate::operators!(MAPPING_PROXY, ProxyOperators, operate; Or: __or__ __ror__);
crate::class_getitem!(MAPPING_PROXY, ProxyAlias);

#[members(MAPPING_PROXY)]
impl ProxyMethods {
    fn __new__(_cls: &Ref<Type>, #[named] mapping: Value) -> PyResult<Ref<MappingProxy>> {
        let is_sequence = mapping.downcast::<List>().is_some() || mapping.downcast::<Tuple>().is_some();
        if is_sequence || mapping.class().lookup(s!("__getitem__")).is_none() {
            return Err(type_error!("mappingproxy() argument must be a mapping, not {}", mapping.type_name()));
        }
        Ok(Ref::new(MappingProxy::Mapping(mapping)))
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<MappingProxy>, key: &Value) -> Step {
        let mapping = this.mapping_for(vm, key)?;
        vm.start_get_item(&mapping, key)
    }

    fn __contains__(vm: &mut Vm, this: &Ref<MappingProxy>, key: &Value) -> Step {
        let mapping = this.mapping_for(vm, key)?;
        vm.start_contains(&mapping, key)
    }

    /// The value of a key, or the default if the key is absent.
    fn get(vm: &mut Vm, this: &Ref<MappingProxy>, key: Value, default: Option<Value>) -> Step {
        let mapping = this.mapping_for(vm, &key)?;
        vm.start_call_method(&mapping, s!("get"), &[key, default.into()])
    }

    fn __len__(vm: &mut Vm, this: &Ref<MappingProxy>) -> Step {
        let mapping = this.mapping(vm)?;
        vm.start_len(&mapping)
    }

    fn __iter__(vm: &mut Vm, this: &Ref<MappingProxy>) -> Step {
        let mapping = this.mapping(vm)?;
        vm.start_iter(&mapping)
    }

    fn __hash__(vm: &mut Vm, this: &Ref<MappingProxy>) -> PyResult<i64> {
        let mapping = this.mapping(vm)?;
        vm.hash(&mapping)
    }

    fn __str__(vm: &mut Vm, this: &Ref<MappingProxy>) -> Step {
        let mapping = this.mapping(vm)?;
        vm.start_str(&mapping)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<MappingProxy>) -> PyResult<Ref<Str>> {
        let mapping = this.mapping(vm)?;
        vm.show(this.as_value(), ["mappingproxy(", ")", "mappingproxy({...})"], |vm, shown| shown.repr(vm, &mapping))
    }

    fn __ior__(_this: &Value, _value: &Value) -> PyResult<()> {
        Err(type_error!("'|=' is not supported by mappingproxy; use '|' instead"))
    }

    fn __reversed__(vm: &mut Vm, this: &Ref<MappingProxy>) -> Step {
        this.forward(vm, s!("__reversed__"))
    }

    fn keys(vm: &mut Vm, this: &Ref<MappingProxy>) -> Step {
        this.forward(vm, s!("keys"))
    }

    fn values(vm: &mut Vm, this: &Ref<MappingProxy>) -> Step {
        this.forward(vm, s!("values"))
    }

    fn items(vm: &mut Vm, this: &Ref<MappingProxy>) -> Step {
        this.forward(vm, s!("items"))
    }

    fn copy(vm: &mut Vm, this: &Ref<MappingProxy>) -> Step {
        this.forward(vm, s!("copy"))
    }
}
