//! Modules. A native one starts empty, and takes each attribute from its declaration on first use.

use std::cell::Cell;
use std::sync::OnceLock;

use crate::import::Linked;
use crate::native::{MemberIndex, Owner, Role};
use crate::object::{ClassEntry, Kind};
use crate::prelude::*;

/// A native module, as [`module!`](crate::module) declares it.
pub struct ModuleDef {
    /// The dotted name by which it is imported, and by which dumps know it.
    pub name: &'static str,
    /// `__doc__`
    pub doc: &'static str,
    /// Whether it has a `__path__`, and so can have submodules.
    pub is_package: bool,
    lazy: &'static [(&'static str, &'static [&'static str])],
    index: OnceLock<ModuleIndex>,
}

struct ModuleIndex {
    members: MemberIndex,
    /// Sorted by name.
    classes: Vec<(&'static str, &'static Class)>,
}

/// Each class that is an attribute of a module, with the module's name and its own.
fn exported_classes() -> &'static [(&'static str, &'static str, &'static Class)] {
    static CLASSES: OnceLock<Vec<(&str, &str, &Class)>> = OnceLock::new();
    let exported = |&ClassEntry(class): &ClassEntry| {
        let def = class.def().filter(|def| def.exported)?;
        let (module, name) = def.name.rsplit_once('.').unwrap_or(("builtins", def.name));
        Some((module, name, class))
    };
    CLASSES.get_or_init(|| inventory::iter::<ClassEntry>().filter_map(exported).collect())
}

#[doc(hidden)]
pub struct ModuleEntry(pub &'static ModuleDef);

inventory::collect!(ModuleEntry);

/// Declares a native module: `module!(pub MATH = ModuleDef::new("math"));`
#[macro_export]
macro_rules! module {
    ($(#[$doc:meta])* $vis:vis $name:ident = $def:expr) => {
        $(#[$doc])*
        $vis static $name: $crate::__private::ModuleDef = $def;
        $crate::__private::inventory::submit!($crate::__private::ModuleEntry(&$name));
    };
}

impl ModuleDef {
    /// A module with this dotted name, which `#[members]` blocks and classes then fill.
    pub const fn new(name: &'static str) -> Self {
        Self { name, doc: "", is_package: false, lazy: &[], index: OnceLock::new() }
    }

    /// Sets `__doc__`.
    pub const fn doc(mut self, doc: &'static str) -> Self {
        self.doc = doc;
        self
    }

    /// The module has submodules.
    pub const fn package(mut self) -> Self {
        self.is_package = true;
        self
    }

    /// Attributes that come from other modules, which are imported when one is first used.
    pub const fn lazy(mut self, sources: &'static [(&'static str, &'static [&'static str])]) -> Self {
        self.lazy = sources;
        self
    }

    #[doc(hidden)]
    pub const fn owner(&'static self) -> Owner {
        Owner::Module(self)
    }

    /// Every native module that is linked into the program.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<ModuleEntry>().map(|entry| entry.0)
    }

    /// The native module with this dotted name.
    pub fn find(name: &str) -> Option<&'static Self> {
        match Linked::named(name)? {
            Linked::Native(def) => Some(def),
            Linked::Embedded(_) => None,
        }
    }

    fn index(&'static self) -> &'static ModuleIndex {
        self.index.get_or_init(|| {
            let own = exported_classes().iter().filter(|(module, ..)| *module == self.name);
            let mut classes: Vec<_> = own.map(|&(_, name, class)| (name, class)).collect();
            classes.sort_unstable_by_key(|&(name, _)| name);
            ModuleIndex { members: MemberIndex::of(std::iter::once(self.owner())), classes }
        })
    }

    pub(crate) fn member(&'static self, name: &Str) -> Option<&'static crate::native::Member> {
        self.index().members.member(name)
    }

    pub(crate) fn class(&'static self, name: &str) -> Option<&'static Class> {
        let classes = &self.index().classes;
        classes.binary_search_by_key(&name, |&(name, _)| name).ok().map(|position| classes[position].1)
    }

    /// Whether `name` is among [`Self::names`].
    pub(crate) fn declares(&'static self, name: &Str) -> bool {
        let is_lazy = || self.lazy.iter().any(|(_, names)| names.iter().any(|lazy| *name == **lazy));
        self.member(name).is_some() || name.as_str().and_then(|name| self.class(name)).is_some() || is_lazy()
    }

    /// The name of every attribute that the declaration provides.
    pub fn names(&'static self) -> impl Iterator<Item = &'static str> {
        let index = self.index();
        let members = index.members.own_members().iter().map(|member| member.def.name);
        let lazy = self.lazy.iter().flat_map(|(_, names)| *names).copied();
        members.chain(index.classes.iter().map(|&(name, _)| name)).chain(lazy)
    }

    /// The error for the module's `__getattr__` to raise.
    pub fn no_attribute(&self, vm: &Vm, name: &Ref<Str>) -> PyErr {
        let error = attribute_error!("module '{}' has no attribute '{name}'", self.name);
        error.with_member(exc::NAME, name).with_member(exc::OBJ, vm.loaded_module(&Str::new(self.name)))
    }

    /// What the declaration says an attribute is, whatever the program has since assigned.
    pub fn resolve(&'static self, vm: &mut Vm, name: &Ref<Str>) -> PyResult<Option<Value>> {
        if let Some(member) = self.member(name) {
            return Ok(Some(if member.def.role == Role::Constant { vm.constant(member)? } else { member.to_value() }));
        }
        if let Some(class) = name.as_str().and_then(|name| self.class(name)) {
            return Ok(Some(class.into()));
        }
        match self.lazy.iter().find(|(_, names)| names.iter().any(|lazy| **name == **lazy)) {
            Some((source, _)) => vm.import_attr(source, name).map(Some),
            None if **name == *"__package__" && self.is_package => Ok(Some(self.name.into())),
            None if **name == *"__package__" => Ok(Some(self.name.rsplit_once('.').unwrap_or_default().0.into())),
            None if **name == *"__doc__" => Ok(Some(Some(self.doc).filter(|doc| !doc.is_empty()).into())),
            None => Ok(None),
        }
    }
}

/// The payload of a module object, native or Python.
#[derive(State)]
pub struct Module {
    /// The attributes so far: see [`Module::full_dict`].
    pub dict: Ref<Dict>,
    /// The name of the native module that provides attributes which `dict` lacks.
    native: Slot<Option<Ref<Str>>>,
    #[state(skip)]
    def: Cell<Option<&'static ModuleDef>>,
}

class!(
    /// The class `module`.
    pub MODULE: Module = ClassDef::new("module").kind(Kind::Module).hidden().subclassable().weak()
);

impl Module {
    /// The payload of a module whose attributes are `dict`.
    pub fn with_dict(dict: Ref<Dict>) -> Self {
        Self { dict, native: Slot::default(), def: Cell::new(None) }
    }

    /// A module with nothing but a `__name__`.
    pub fn named(name: &Ref<Str>) -> PyResult<Ref<Self>> {
        let dict = Dict::empty();
        dict.set_name(s!("__name__"), name)?;
        Ok(Ref::new(Self::with_dict(dict)))
    }

    /// A new module object, which takes each attribute from `def` on first use.
    pub fn native(def: &'static ModuleDef) -> PyResult<Ref<Self>> {
        let name = Str::new(def.name);
        let module = Self::named(&name)?;
        module.native.set(Some(name));
        module.def.set(Some(def));
        Ok(module)
    }

    /// The declaration that still provides attributes.
    pub fn def(&self) -> Option<&'static ModuleDef> {
        let name = self.native.get()?;
        self.def.set(self.def.get().or_else(|| ModuleDef::find(name.as_str()?)));
        self.def.get()
    }

    /// An attribute of the module itself. Its `__getattr__` is not asked.
    #[inline]
    pub fn get(&self, vm: &mut Vm, name: &Ref<Str>) -> PyResult<Option<Value>> {
        self.dict.get_name(name).map_or_else(|| self.provide(vm, name), |value| Ok(Some(value)))
    }

    fn provide(&self, vm: &mut Vm, name: &Ref<Str>) -> PyResult<Option<Value>> {
        if let Some(value) = crate::import::lazy_attribute(vm, &self.dict, name)? {
            return Ok(Some(value));
        }
        let Some(def) = self.def() else { return Ok(None) };
        let value = def.resolve(vm, name)?;
        value.iter().try_for_each(|value| self.dict.set_name(name, value))?;
        Ok(value)
    }

    /// `__dict__`: every attribute, even those that have to be imported.
    pub fn full_dict(&self, vm: &mut Vm) -> PyResult<Ref<Dict>> {
        if let Some(def) = self.def() {
            def.names().chain(["__doc__"]).try_for_each(|name| self.get(vm, &Str::new(name)).map(drop))?;
            self.native.set(None);
        }
        Ok(self.dict.clone())
    }
}
