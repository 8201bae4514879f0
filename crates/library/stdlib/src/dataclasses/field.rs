//! `Field`, `field` and `InitVar`.

use montane_vm::prelude::mapping::MAPPING_PROXY;
use montane_vm::prelude::*;

use super::{DATACLASSES, MISSING_TYPE, own};

class!(pub FIELD(OBJECT): Object = ClassDef::new("dataclasses.Field").subclassable().members(12));
class!(pub INIT_VAR(OBJECT): Object = ClassDef::new("dataclasses.InitVar").subclassable().members(1));
class_getitem!(FIELD, FieldSubscript);

const METADATA: usize = 10;
const ROLE: usize = 11;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Field,
    ClassVar,
    InitVar,
}

/// An instance of `dataclasses.Field`.
#[derive(Clone)]
pub struct Field(pub Value);

impl Field {
    pub fn of(value: &Value) -> Option<Self> {
        value.is_instance(&FIELD).then(|| Self(value.clone()))
    }

    /// The field of an attribute that is no `Field`.
    pub fn plain(vm: &mut Vm, default: Option<Value>) -> PyResult<Self> {
        let field = Self(Ref::with_class(&FIELD, Object)?.into());
        let missing = own(vm, s!("MISSING"))?;
        field.set(Members::DEFAULT, default.unwrap_or_else(|| missing.clone()));
        [Members::DEFAULT_FACTORY, Members::KW_ONLY].into_iter().for_each(|member| field.set(member, &missing));
        [Members::INIT, Members::REPR, Members::COMPARE].into_iter().for_each(|member| field.set(member, true));
        Ok(field)
    }

    pub fn set(&self, member: usize, value: impl Into<Value>) {
        self.0.set_member(member, Some(value.into()));
    }

    /// A member, unless it is `MISSING`.
    pub fn given(&self, member: usize) -> Option<Value> {
        self.0.member(member).filter(|value| !value.has_class(&MISSING_TYPE))
    }

    pub fn flag(&self, vm: &mut Vm, member: usize) -> PyResult<bool> {
        self.given(member).map_or(Ok(false), |flag| vm.truth(&flag))
    }

    pub fn name(&self) -> Ref<Str> {
        self.0.member(Members::NAME).and_then(|name| name.into_ref().ok()).unwrap_or_else(Str::empty)
    }

    pub fn role(&self) -> Role {
        let roles = [Role::ClassVar, Role::InitVar];
        let stored = self.0.member(ROLE).and_then(|role| role.as_small_int());
        roles.into_iter().find(|&role| stored == Some(role as i64)).unwrap_or(Role::Field)
    }

    pub fn set_role(&self, role: Role) {
        self.set(ROLE, role as i64);
    }

    fn set_metadata(&self, vm: &mut Vm, metadata: Option<Value>) -> PyResult<()> {
        metadata
            .map_or(Ok(()), |metadata| vm.call(MAPPING_PROXY.as_value(), &[metadata]).map(|it| self.set(METADATA, it)))
    }
}

#[members(FIELD)]
impl Members {
    #[member]
    pub const NAME: usize = 0;
    #[member]
    pub const TYPE: usize = 1;
    #[member]
    pub const DEFAULT: usize = 2;
    #[member]
    pub const DEFAULT_FACTORY: usize = 3;
    #[member]
    pub const INIT: usize = 4;
    #[member]
    pub const REPR: usize = 5;
    #[member]
    pub const HASH: usize = 6;
    #[member]
    pub const COMPARE: usize = 7;
    #[member]
    pub const KW_ONLY: usize = 8;
    #[member]
    pub const DOC: usize = 9;

    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Object>> {
        Ref::with_class(cls, Object)
    }

    #[allow(clippy::too_many_arguments)]
    fn __init__(
        vm: &mut Vm,
        this: Value,
        #[named] default: Value,
        #[named] default_factory: Value,
        #[named] init: Value,
        #[named] repr: Value,
        #[named] hash: Value,
        #[named] compare: Value,
        #[named] metadata: Option<Value>,
        #[named] kw_only: Option<Value>,
        #[named] doc: Option<Value>,
    ) -> PyResult<()> {
        let field = Field(this);
        let values = [default, default_factory, init, repr, hash, compare, kw_only.into(), doc.into()];
        (Self::DEFAULT..).zip(values).for_each(|(member, value)| field.set(member, value));
        field.set_metadata(vm, metadata)
    }

    #[getter]
    fn metadata(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        this.member(METADATA).map_or_else(|| own(vm, s!("_EMPTY_METADATA")), Ok)
    }

    #[setter]
    fn set_metadata(this: &Value, metadata: Value) {
        this.set_member(METADATA, Some(metadata));
    }

    #[getter]
    fn _field_type(vm: &mut Vm, this: Value) -> PyResult<Option<Value>> {
        let name = match Field(this.clone()).role() {
            Role::Field => s!("_FIELD"),
            Role::ClassVar => s!("_FIELD_CLASSVAR"),
            Role::InitVar => s!("_FIELD_INITVAR"),
        };
        this.member(ROLE).map(|_| own(vm, name)).transpose()
    }

    fn __repr__(vm: &mut Vm, this: &Value) -> PyResult<String> {
        const SHOWN: &str = "name type default default_factory init repr hash compare metadata kw_only doc _field_type";
        let show = |vm: &mut Vm, name| {
            vm.get_attr(this, &Str::new(name)).and_then(|it| Ok(format!("{name}={}", vm.repr(&it)?)))
        };
        let shown =
            vm.unless_cyclic(this, |vm| SHOWN.split(' ').map(|name| show(vm, name)).collect::<PyResult<Vec<_>>>())?;
        Ok(shown.map_or("...".into(), |shown| format!("Field({})", shown.join(","))))
    }

    fn __set_name__(vm: &mut Vm, this: &Value, owner: Value, name: Value) -> Step {
        vm.start_special(&this.member(Self::DEFAULT).into(), s!("__set_name__"), &[owner, name])
            .unwrap_or(Ok(Flow::ready(())))
    }
}

#[members(INIT_VAR)]
impl InitVarMethods {
    #[member]
    const TYPE: usize = 0;

    fn __class_getitem__(cls: &Ref<Type>, item: Value) -> PyResult<Value> {
        Self::__new__(cls, item)
    }

    fn __new__(cls: &Ref<Type>, #[named] r#type: Value) -> PyResult<Value> {
        let this = Value::from(Ref::with_class(cls, Object)?);
        this.set_member(Self::TYPE, Some(r#type));
        Ok(this)
    }

    fn __repr__(vm: &mut Vm, this: &Value) -> PyResult<String> {
        let inner = Value::from(this.member(Self::TYPE));
        let name = inner.downcast::<Type>().map_or_else(|| vm.repr(&inner), |class| Ok(class.name()))?;
        Ok(format!("dataclasses.InitVar[{name}]"))
    }
}

#[members(DATACLASSES)]
impl FieldFunctions {
    /// Return an object to identify dataclass fields.
    #[allow(clippy::too_many_arguments)]
    fn field(
        vm: &mut Vm,
        #[keyword] default: Given<Value>,
        #[keyword] default_factory: Given<Value>,
        #[keyword] init: Given<Value>,
        #[keyword] repr: Given<Value>,
        #[keyword] hash: Given<Value>,
        #[keyword] compare: Given<Value>,
        #[keyword] metadata: Option<Value>,
        #[keyword] kw_only: Given<Value>,
        #[keyword] doc: Given<Value>,
    ) -> PyResult<Value> {
        let field = Field::plain(vm, default.0)?;
        for (member, given) in
            (Members::DEFAULT_FACTORY..).zip([default_factory, init, repr, hash, compare, kw_only, doc])
        {
            given.0.inspect(|value| field.set(member, value));
        }
        if field.given(Members::DEFAULT).is_some() && field.given(Members::DEFAULT_FACTORY).is_some() {
            return Err(value_error!("cannot specify both default and default_factory"));
        }
        field.set_metadata(vm, metadata).map(|()| field.0)
    }

    #[constant]
    fn _EMPTY_METADATA(vm: &mut Vm) -> PyResult<Value> {
        vm.call(MAPPING_PROXY.as_value(), &[Dict::empty().into()])
    }
}
