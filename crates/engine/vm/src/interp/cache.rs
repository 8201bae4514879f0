//! What attribute lookups found, by class and name.
//!
//! An entry borrows from a class's namespace. That is sound because the class's tag changes before any
//! namespace in its order does, and no tag is ever used again.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

use crate::builtins::class::TYPE;
use crate::builtins::descriptor::{CLASS_METHOD, MemberDescriptor, Property, STATIC_METHOD, Wrapper};
use crate::builtins::function::Method;
use crate::builtins::object::{OBJECT, Object};
use crate::builtins::tuple::Field;
use crate::native::{Native, Role};
use crate::object::{Getter, Header, Kind, Traits, flag};
use crate::ops::{is_plain_method, overrides_instance};
use crate::prelude::*;

const FIRST_ENTRIES: usize = 32;
const MAX_ENTRIES: usize = 8192;

/// The question that an entry answers. It is mixed into the class's tag.
#[derive(Clone, Copy)]
#[repr(u64)]
pub(super) enum Access {
    Get = 0,
    Set = 1 << 60,
    /// An attribute of the class itself.
    GetFromClass = 2 << 60,
    Construct = 3 << 60,
    /// A special method, which no instance can hide.
    Special = 4 << 60,
    /// What `super()` finds.
    Inherited = 5 << 60,
    /// What `object.__setattr__` does, whatever the class's own would.
    Store = 6 << 60,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Found {
    /// Nothing that has a shortcut.
    Other,
    /// The class has no such special method.
    Absent,
    /// An inline attribute in this field.
    Inline,
    /// A `__slots__` member in this field.
    Member,
    /// The instance's own, if anything. The class has no inline key for it.
    Own,
    OfModule,
    /// These hold the class attribute, which the instance's own hides.
    Method,
    Plain,
    ClassMethod,
    StaticMethod,
    /// A field of a named tuple.
    TupleItem,
    /// `object.__class__`
    Class,
    /// `type.__name__`
    ClassName,
    /// A property, or a native getter.
    Getter,
}

pub(super) struct Entry {
    key: u64,
    /// Owned, so that its address is not reused.
    name: Value,
    pub attr: ManuallyDrop<Value>,
    /// The tag of a second class that the answer depends on: the metaclass, or the one that `super()` starts after.
    other_tag: u64,
    pub found: Found,
    pub field: u8,
    /// Of the field, from the header.
    pub offset: u16,
}

impl Entry {
    fn vacant() -> Self {
        let attr = ManuallyDrop::new(Value::none());
        Self { key: 0, name: Value::none(), attr, other_tag: 0, found: Found::Other, field: 0, offset: 0 }
    }

    /// What reads the same through `class` and through its instances.
    #[inline(always)]
    fn shared(&self, class: &Ref<Type>) -> Option<Attr> {
        let (attr, wrapped) = (&*self.attr, || Some(self.attr.downcast::<Wrapper>()?.function.get()));
        match self.found {
            Found::Plain => is_inert(attr).then(|| Attr::Value(attr.clone())),
            Found::ClassMethod if attr.kind() == Kind::Native => Some(Attr::ClassMethod(attr.clone(), class.into())),
            Found::ClassMethod => Some(Attr::ClassMethod(wrapped()?, class.into())),
            Found::StaticMethod => wrapped().map(Attr::Value),
            _ => None,
        }
    }

    /// Whether the attribute is kept in a field, unless an object's attributes have moved to a dict.
    #[inline(always)]
    pub fn has_field(&self) -> bool {
        matches!(self.found, Found::Inline | Found::Member)
    }

    /// The field in the form that an operation keeps, unless there is none or it is too far from the header.
    #[inline(always)]
    pub fn packed_field(&self) -> Option<u16> {
        let word = u8::try_from(self.offset / 8).ok().filter(|_| self.has_field())?;
        Some(u16::from_le_bytes([self.field, word]))
    }

    /// The field of `object`, which is of the entry's class, unless the object is too small to have it.
    #[inline(always)]
    pub fn place(&self, object: &Header) -> Option<*mut Value> {
        (self.field < object.fields).then(|| object.at(self.offset.into()))
    }
}

/// Open addressing; when it is half full it starts over, larger.
#[derive(Default)]
pub(crate) struct AttrCache {
    entries: HeapVec<Entry>,
    used: usize,
}

/// Where a search starts. The tags of a session's classes are consecutive, and so need no more mixing.
#[inline(always)]
fn home(key: u64, name: &Ref<Str>, other_tag: u64) -> usize {
    let question = (name.as_value().bits() ^ other_tag << 24).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
    key.wrapping_mul(5).wrapping_add(question) as usize
}

impl AttrCache {
    #[inline(always)]
    fn search(&self, key: u64, name: &Ref<Str>, other_tag: Option<u64>) -> Option<&Entry> {
        let (mut at, mask) = (home(key, name, other_tag.unwrap_or_default()), self.entries.len().checked_sub(1)?);
        loop {
            let entry = &self.entries[at & mask];
            if entry.key == key && entry.name.is(name.as_value()) && other_tag.is_none_or(|tag| tag == entry.other_tag)
            {
                return Some(entry);
            }
            std::hint::cold_path();
            if entry.key == 0 {
                return None;
            }
            at = at.wrapping_add(1);
        }
    }

    /// What is known of an attribute of the class's instances.
    #[inline(always)]
    pub(super) fn find(&self, class: &Type, access: Access, name: &Ref<Str>) -> Option<&Entry> {
        self.search(class.tag.get() ^ access as u64, name, None)
    }

    #[inline(always)]
    pub(super) fn entry(&mut self, class: &Ref<Type>, access: Access, name: &Ref<Str>) -> &Entry {
        let needs_metaclass = matches!(access, Access::GetFromClass | Access::Construct);
        // SAFETY: no Python code runs here.
        self.entry_with(class, access, name, needs_metaclass.then(|| unsafe { class.as_value().class_ref() }))
    }

    #[inline(always)]
    fn entry_with(&mut self, class: &Ref<Type>, access: Access, name: &Ref<Str>, other: Option<&Ref<Type>>) -> &Entry {
        let known = self.search(class.tag.get() ^ access as u64, name, other.map(|other| other.tag.get()));
        match known.map(std::ptr::from_ref) {
            // SAFETY: it is a borrow of `self`, which the borrow checker would extend into the other arm.
            Some(entry) => unsafe { &*entry },
            None => self.fill(class, access, name, other),
        }
    }

    #[cold]
    fn fill(&mut self, class: &Ref<Type>, access: Access, name: &Ref<Str>, other: Option<&Ref<Type>>) -> &Entry {
        if 2 * self.used >= self.entries.len() {
            let size = (4 * self.entries.len()).clamp(FIRST_ENTRIES, MAX_ENTRIES);
            *self = Self { entries: std::iter::repeat_with(Entry::vacant).take(size).collect(), used: 0 };
        }
        let attr = match (access, other) {
            (Access::Inherited, Some(start)) => class.lookup_after(start, name),
            _ => class.lookup(name),
        };
        let (found, field) = match classify(class, access, name, attr.as_ref()) {
            (Found::Plain, _) if class.is_volatile(name) => (Found::Other, 0),
            known => known,
        };
        let attr = attr.filter(|_| !matches!(found, Found::Other | Found::Inline | Found::Member));
        let (key, other_tag) = (class.tag.get() ^ access as u64, other.map_or(0, |other| other.tag.get()));
        let mask = self.entries.len() - 1;
        let mut at = home(key, name, other_tag) & mask;
        while self.entries[at].key != 0 {
            at = (at + 1) & mask;
        }
        // A long name counts for many, which bounds the memory that the cache keeps alive.
        self.used += 1 + name.byte_len() / 256;
        self.entries[at] = Entry {
            key,
            name: name.into(),
            // SAFETY: the copy is never dropped, and the class keeps the attribute alive for as long as it has this tag.
            attr: ManuallyDrop::new(attr.as_ref().map_or_else(Value::none, |attr| unsafe { std::ptr::read(attr) })),
            other_tag,
            found,
            field: field.min(u8::MAX.into()) as u8,
            offset: (class.layout.fields_offset + 8 * field).try_into().unwrap_or_default(),
        };
        &self.entries[at]
    }
}

fn classify(class: &Ref<Type>, access: Access, name: &Ref<Str>, attr: Option<&Value>) -> (Found, usize) {
    let (hooks, metaclass) = (class.hooks(), class.as_value().class());
    let member = attr.and_then(Value::exact::<MemberDescriptor>).filter(|member| class.is_subclass(&member.owner));
    let member = member.map(|member| (Found::Member, 1 + usize::from(member.index)));
    let inline = class.inline_field(name).map(|field| (Found::Inline, field));
    // An instance of a Python class can become a descriptor while the class that holds it stays as it is.
    let is_fixed = attr.is_none_or(|attr| attr.class().heap().is_none());
    let has_small_payload = class.layout.fields_offset < 1 << 15;
    let found = match access {
        Access::Get if hooks.getter == Getter::Module && attr.is_none() => Found::OfModule,
        Access::Get if hooks.getter == Getter::Object && has_small_payload => match attr {
            _ if let Some(member) = member => return member,
            Some(attr) if attr.exact::<Field>().is_some() => Found::TupleItem,
            Some(attr) if Native::is_member(attr, &OBJECT, "__class__") => Found::Class,
            // A getter's `AttributeError` has to reach `__getattr__`.
            Some(attr) if hooks.fallback_getter && overrides_instance(attr) => Found::Other,
            Some(attr) if attr.exact::<Property>().is_some() => Found::Getter,
            Some(attr) if overrides_instance(attr) => {
                if attr.kind() == Kind::Native {
                    Found::Getter
                } else {
                    Found::Other
                }
            }
            _ if let Some(inline) = inline => {
                if is_fixed {
                    return inline;
                } else {
                    Found::Other
                }
            }
            Some(attr) if is_plain_method(attr) => Found::Method,
            Some(attr) => classify_shared(attr),
            None => Found::Own,
        },
        Access::Set if !hooks.plain_setter => Found::Other,
        Access::Set | Access::Store if has_small_payload => {
            let is_inert =
                is_fixed && attr.is_none_or(|attr| !attr.hooks().data_descriptor && !overrides_instance(attr));
            let is_namespace = class.has_payload::<Type>() || class.has_payload::<Module>();
            let own = inline.unwrap_or((Found::Own, 0));
            return member.or((is_inert && !is_namespace).then_some(own)).unwrap_or((Found::Other, 0));
        }
        Access::GetFromClass if metaclass.is(&TYPE) && **name == *"__name__" => Found::ClassName,
        Access::GetFromClass
            if metaclass.hooks().getter == Getter::Type
                && metaclass.lookup(name).is_none_or(|it| it.kind() == Kind::Function || is_plain_method(&it)) =>
        {
            attr.map_or(Found::Other, |attr| if is_plain_method(attr) { Found::Plain } else { classify_shared(attr) })
        }
        Access::Special | Access::Inherited if attr.is_some_and(is_plain_method) => Found::Method,
        Access::Inherited => attr.map_or(Found::Other, classify_shared),
        Access::Special => attr.map_or(Found::Absent, |_| Found::Plain),
        Access::Construct => {
            let inherits = |class: &Type, name: &Ref<Str>, base: &Class| {
                class.lookup(name).zip(base.lookup(name)).is_some_and(|(a, b)| a.is(&b))
            };
            let is_plain = class.has_payload::<Object>()
                && !class.traits().has(Traits::ABSTRACT)
                && inherits(class, s!("__new__"), &OBJECT)
                && inherits(&metaclass, s!("__call__"), &TYPE);
            if is_plain { Found::Method } else { Found::Other }
        }
        _ => Found::Other,
    };
    (found, 0)
}

/// A class attribute that reads the same through the class and through an instance.
fn classify_shared(attr: &Value) -> Found {
    match attr.exact::<Native>() {
        Some(native) if matches!(native.def.role, Role::Function | Role::New) || native.receiver.is_some() => {
            Found::Plain
        }
        Some(native) if native.def.role == Role::ClassMethod => Found::ClassMethod,
        Some(_) => Found::Other,
        None if attr.has_class(&CLASS_METHOD) => Found::ClassMethod,
        None if attr.has_class(&STATIC_METHOD) => Found::StaticMethod,
        None if attr.hooks().descriptor => Found::Other,
        None => Found::Plain,
    }
}

/// An attribute, as far as the cache can take it without running code.
pub(crate) enum Attr {
    Value(Value),
    /// Neither the object nor its class has it, though a `__getattr__` may.
    Absent,
    /// To be bound to the object.
    Method(Value),
    /// A function and the class that it is to be bound to.
    ClassMethod(Value, Value),
    /// To be called with the object.
    Getter(Value),
}

impl Attr {
    /// What reading it through `object` gives, if that takes no call. Exhausted if it is absent.
    #[inline(always)]
    pub fn read(self, object: &Value) -> Option<Flow> {
        Some(Flow::ready(match self {
            Self::Value(value) => value,
            Self::Method(function) if function.kind() == Kind::Function => Method::bind(function, object.clone()),
            Self::ClassMethod(function, class) if function.kind() != Kind::Native => Method::bind(function, class),
            Self::Absent if !object.hooks().fallback_getter => return Some(Flow::exhausted()),
            _ => return None,
        }))
    }
}

/// Whether a class attribute that was found to be plain still is: its own class may have gained a `__get__`.
pub(super) fn is_inert(attr: &Value) -> bool {
    !(attr.is_counted() && matches!(attr.kind(), Kind::Instance | Kind::Other) && attr.hooks().descriptor)
}

/// Whether this very string is likely to be asked for again. Any other would only crowd the cache.
fn is_lasting(name: &Ref<Str>) -> bool {
    const MAX_BYTES: usize = 64;
    let is_kept =
        || name.as_value().kind() == Kind::Str && name.byte_len() <= MAX_BYTES && !name.as_value().is_unique();
    name.header().has(flag::INTERNED | flag::STATIC) || is_kept()
}

impl Vm {
    /// The class that is searched for an attribute of `object`, and what it has.
    ///
    /// # Safety
    /// Neither is used once the cache has been asked again, or Python code has run.
    #[inline(always)]
    pub(super) unsafe fn attr_entry<'a>(&mut self, object: &'a Value, name: &Ref<Str>) -> (&'a Ref<Type>, &'a Entry) {
        // SAFETY: as the caller promises.
        unsafe {
            let (class, access) =
                object.downcast().map_or((object.class_ref(), Access::Get), |class| (class, Access::GetFromClass));
            (class, &*std::ptr::from_ref(self.attr_cache.entry(class, access, name)))
        }
    }

    #[inline]
    pub(super) fn cached_attr(&mut self, object: &Value, name: &Ref<Str>) -> Option<Attr> {
        // SAFETY: no Python code runs here.
        let (class, entry) = unsafe { self.attr_entry(object, name) };
        let attr = &*entry.attr;
        // Only an object whose attributes are in a dict can have one that its class has no key for.
        let own = || object.existing_dict()?.get_name(name).map(Attr::Value);
        match entry.found {
            // SAFETY: `place` checks that the object has the field.
            Found::Inline | Found::Member
                if let Some(value) = entry.place(object.header()?).and_then(|it| unsafe { &*it }.bound()) =>
            {
                Some(Attr::Value(value))
            }
            Found::Inline => own(),
            Found::Own => Some(own().unwrap_or(Attr::Absent)),
            Found::OfModule => object.downcast::<Module>()?.dict.get_name(name).map(Attr::Value),
            Found::Method => own().or_else(|| Some(Attr::Method(attr.clone()))),
            Found::Plain | Found::ClassMethod | Found::StaticMethod => {
                entry.shared(class).map(|shared| own().unwrap_or(shared))
            }
            Found::Getter => {
                attr.exact::<Property>().map_or_else(|| Some(attr.clone()), |it| it.getter.get()).map(Attr::Getter)
            }
            Found::TupleItem => object.downcast::<Tuple>()?.get(attr.exact::<Field>()?.index).cloned().map(Attr::Value),
            Found::Class => Some(Attr::Value(class.into())),
            Found::ClassName => Some(Attr::Value(class.name().into())),
            Found::Member | Found::Absent | Found::Other => None,
        }
    }

    /// An attribute that is simply there, or exhausted if it is simply not.
    #[inline]
    pub(crate) fn plain_attr(&mut self, object: &Value, name: &Ref<Str>) -> Option<Flow> {
        is_lasting(name).then(|| self.cached_attr(object, name))??.read(object)
    }

    /// A method that can be called with the object first, if the cache can tell.
    #[inline]
    pub(crate) fn cached_method(&mut self, object: &Value, name: &Ref<Str>) -> Option<Value> {
        if let Attr::Method(method) = is_lasting(name).then(|| self.cached_attr(object, name))?? {
            Some(method)
        } else {
            None
        }
    }

    /// `object.__setattr__`, where that just fills a field. Otherwise it gives the value back.
    #[inline]
    pub(crate) fn store_in_field(&mut self, object: &Value, name: &Ref<Str>, value: Value) -> Option<Value> {
        let Some(header) = object.counted_header().filter(|it| it.kind == Kind::Instance && is_lasting(name)) else {
            return Some(value);
        };
        // SAFETY: no Python code runs here, and `place` checks that the object has the field.
        unsafe {
            let entry = self.attr_cache.entry(header.class_ref(), Access::Store, name);
            match entry.place(header).filter(|_| entry.has_field()) {
                Some(field) if header.admit(entry.field, &*field, entry.found == Found::Member) => {
                    drop(field.replace(value));
                    None
                }
                _ => Some(value),
            }
        }
    }

    /// A special method that can be called with the object first.
    #[inline(always)]
    pub(super) fn special_method(&mut self, object: &Value, name: &Ref<Str>) -> Option<&Value> {
        // SAFETY: no Python code runs here.
        let entry = self.attr_cache.entry(unsafe { object.class_ref() }, Access::Special, name);
        (entry.found == Found::Method).then_some(&entry.attr)
    }

    /// `type(object).lookup(name)`, for a special method.
    #[inline(always)]
    pub(crate) fn lookup_special(&mut self, object: &Value, name: &Ref<Str>) -> Option<Value> {
        // SAFETY: no Python code runs here.
        self.lookup_in(unsafe { object.class_ref() }, name)
    }

    #[inline(always)]
    pub(crate) fn lookup_in(&mut self, class: &Ref<Type>, name: &Ref<Str>) -> Option<Value> {
        match self.attr_cache.find(class, Access::Special, name) {
            Some(entry) if entry.found == Found::Absent => None,
            Some(entry) if entry.found != Found::Other => Some(Value::clone(&entry.attr)),
            _ => self.search_special(class, name),
        }
    }

    #[inline(never)]
    fn search_special(&mut self, class: &Ref<Type>, name: &Ref<Str>) -> Option<Value> {
        self.attr_cache.entry(class, Access::Special, name);
        class.lookup(name)
    }

    /// `super(start, object).name`, if the cache can tell.
    #[inline(always)]
    pub(crate) fn inherited_attr(&mut self, start: &Ref<Type>, object: &Value, name: &Ref<Str>) -> Option<Attr> {
        is_lasting(name).then_some(())?;
        let subclass = object.downcast::<Type>().filter(|class| class.is_subclass(start));
        // SAFETY: no Python code runs here.
        let class = subclass.unwrap_or_else(|| unsafe { object.class_ref() });
        let entry = self.attr_cache.entry_with(class, Access::Inherited, name, Some(start));
        match entry.found {
            Found::Method if subclass.is_some() => Some(Attr::Value(Value::clone(&entry.attr))),
            Found::Method => Some(Attr::Method(Value::clone(&entry.attr))),
            _ => entry.shared(class),
        }
    }

    /// Whether a call of the class just allocates an object.
    #[inline(always)]
    pub(super) fn is_bare(&mut self, class: &Ref<Type>) -> bool {
        class.as_value().is_counted() && {
            let entry = self.attr_cache.entry(class, Access::Construct, s!("__init__"));
            entry.found == Found::Method && Native::is_member(&entry.attr, &OBJECT, "__init__")
        }
    }

    /// The `__init__` of a class whose call just allocates an object and passes it there.
    #[inline(always)]
    pub(super) fn plain_initializer(&mut self, class: &Ref<Type>) -> Option<&Ref<Function>> {
        class.as_value().counted_header()?;
        let entry = self.attr_cache.entry(class, Access::Construct, s!("__init__"));
        entry.attr.exact().filter(|_| entry.found == Found::Method)
    }
}
