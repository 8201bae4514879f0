//! Classes: how they are stored, searched and invalidated.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::OnceLock;

use super::{Class, ClassDef, Hooks, Kind, Layout, MAX_FIELDS, Payload};
use crate::builtins::object::Object;
use crate::builtins::str::hash_text;
use crate::dump::{LoadResult, Loader, Saver, Schema};
use crate::heap::{Tracer, WEAK_REFERENCE, Weak, heap};
use crate::native::{Def, MemberIndex, Native, Owner};
use crate::prelude::*;

/// Facts about a class that its namespace does not tell.
#[derive(Clone, Copy, Default, PartialEq, Eq, State)]
pub struct Traits(u16);

impl Traits {
    /// No trait.
    pub const NONE: Self = Self(0);
    /// Python classes may derive from it.
    pub const SUBCLASSABLE: Self = Self(1);
    /// Instances have a `__dict__`.
    pub const DICT: Self = Self(2);
    /// Instances can be weakly referenced.
    pub const WEAK: Self = Self(4);
    /// Instances match sequence patterns.
    pub const SEQUENCE: Self = Self(8);
    /// Instances match mapping patterns.
    pub const MAPPING: Self = Self(16);
    /// A class pattern's one positional subpattern gets the subject itself.
    pub const MATCHES_SELF: Self = Self(32);
    /// Has abstract methods, and so no instances.
    pub const ABSTRACT: Self = Self(64);

    /// Whether any of `other` is set.
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The traits of both.
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// These traits, less those of `other`.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The payload of a class.
#[repr(C)]
pub struct Type {
    /// Guards inline caches: it changes whenever the class or one of its bases does.
    pub(crate) tag: Cell<u64>,
    pub(crate) layout: &'static Layout,
    pub(crate) instance_kind: Kind,
    /// How many fields a new instance gets.
    pub(crate) instance_fields: Cell<u8>,
    members: u8,
    traits: Cell<Traits>,
    origin: Origin,
}

enum Origin {
    Static { def: ClassDef, base: Option<&'static Class>, index: OnceLock<Box<StaticIndex>> },
    Heap(Box<HeapClass>),
}

pub(crate) type NativeNext = fn(&mut Vm, &Value) -> Step;

fn native_next(method: Option<Value>) -> Option<NativeNext> {
    method?.exact::<Native>().filter(|native| native.receiver.is_none())?.def.next
}

/// Built once for each process, on first use.
struct StaticIndex {
    /// The class's own members and those that it inherits.
    members: MemberIndex,
    ancestors: Box<[Ref<Type>]>,
    hooks: Hooks,
    next: Option<NativeNext>,
    /// `__new__` and `__init__`, unless they are those of `object`.
    constructors: [Option<&'static Def>; 2],
}

/// The part of a class that only classes made by Python code have.
#[derive(State)]
pub struct HeapClass {
    pub name: Slot<Ref<Str>>,
    pub qualname: Slot<Ref<Str>>,
    pub bases: Slot<Ref<Tuple>>,
    /// `__base__`
    pub base: Slot<Ref<Type>>,
    /// The method resolution order after the class itself.
    ancestors: RefCell<HeapVec<Ref<Type>>>,
    /// No dict object wraps this, so every write passes through [`Type::set`] and invalidates caches.
    namespace: RefCell<Table>,
    /// The names of the inline attributes, which follow the members.
    pub(super) keys: RefCell<HeapVec<Ref<Str>>>,
    #[state(cache)]
    subclasses: RefCell<HeapVec<Ref<Weak>>>,
    /// What searches of the whole order found, or unbound where they found nothing.
    #[state(cache)]
    resolved: RefCell<Table>,
    /// Names whose plain values get replaced, such as a counter's. No cache holds those, so a write invalidates nothing.
    #[state(cache)]
    volatile: RefCell<Table>,
    #[state(skip)]
    hooks: Cell<Option<Hooks>>,
    #[state(skip)]
    next: Cell<Option<Option<NativeNext>>>,
    #[state(skip)]
    _memory: Charge,
}

/// A class that declares no attribute still tends to get a few, from outside or under another name than `self`.
const UNDECLARED_ATTRIBUTES: usize = 3;
const MAX_RESOLVED: usize = 512;
/// The cache keeps its names alive.
const MAX_RESOLVED_BYTES: usize = 128;
const MAX_INLINE_ATTRIBUTES: usize = 120;
/// Every later instance pays for a key, so past this many a class gains one only from an instance that has room for it.
const FREELY_INLINE_ATTRIBUTES: usize = 29;

impl Type {
    pub(super) const fn declared(def: ClassDef, base: Option<&'static Class>, layout: &'static Layout) -> Self {
        let (instance_kind, fields) = def.instance_shape();
        Self {
            tag: Cell::new(hash_text(def.name.as_bytes()) as u64 | 1 << 63),
            layout,
            instance_kind,
            instance_fields: Cell::new(fields),
            members: def.members,
            traits: Cell::new(def.traits),
            origin: Origin::Static { def, base, index: OnceLock::new() },
        }
    }

    /// The kind of the instances of a Python class.
    pub(crate) fn subclass_kind(layout: &Layout) -> Kind {
        if ptr::eq(layout, Object::layout()) { Kind::Instance } else { Kind::Other }
    }

    fn in_heap(layout: &'static Layout, members: u8, traits: Traits, class: HeapClass) -> Self {
        let this = Self {
            tag: Cell::new(heap().fresh_tag()),
            layout,
            instance_kind: Self::subclass_kind(layout),
            instance_fields: Cell::new(0),
            members,
            traits: Cell::new(traits),
            origin: Origin::Heap(Box::new(class)),
        };
        this.size_instances(0);
        this
    }

    /// A class whose instances have the payload of `base` and `members` members in all. Its order is that
    /// of `base` until [`Self::set_ancestors`] is called, and its namespace is empty.
    pub fn new_class(
        metaclass: &Ref<Self>,
        name: Ref<Str>,
        bases: Ref<Tuple>,
        base: &Ref<Self>,
        members: usize,
        traits: Traits,
    ) -> PyResult<Ref<Self>> {
        if members >= MAX_FIELDS {
            return Err(type_error!("a class can have at most {} __slots__ in this sandbox", MAX_FIELDS - 1));
        }
        let class = HeapClass {
            qualname: Slot::new(name.clone()),
            name: Slot::new(name),
            bases: Slot::new(bases),
            base: Slot::new(base.clone()),
            ancestors: RefCell::default(),
            namespace: RefCell::default(),
            keys: RefCell::default(),
            subclasses: RefCell::default(),
            resolved: RefCell::default(),
            volatile: RefCell::default(),
            hooks: Cell::new(None),
            next: Cell::new(None),
            _memory: Charge::new(size_of::<HeapClass>()),
        };
        let this = Ref::with_class(metaclass, Self::in_heap(base.layout, members as u8, traits, class))?;
        this.set_ancestors(&base.mro())?;
        Ok(this)
    }

    fn this(&self) -> Ref<Self> {
        // SAFETY: every `Type` that safe code can reach is the payload of an object.
        unsafe { Ref::of(self) }
    }

    /// `Some` for a class that Python code made.
    #[inline]
    pub fn heap(&self) -> Option<&HeapClass> {
        match &self.origin {
            Origin::Heap(class) => Some(class),
            Origin::Static { .. } => None,
        }
    }

    #[inline(always)]
    pub(crate) fn def(&self) -> Option<&ClassDef> {
        match &self.origin {
            Origin::Static { def, .. } => Some(def),
            Origin::Heap(_) => None,
        }
    }

    fn as_static(&self) -> Option<&'static Class> {
        let object = ptr::from_ref(self).addr().wrapping_sub(std::mem::offset_of!(Class, payload));
        // SAFETY: only `Class::declare` makes a type with a static origin.
        self.def().map(|_| unsafe { &*ptr::with_exposed_provenance(object) })
    }

    #[inline(always)]
    fn index<'a>(&self, index: &'a OnceLock<Box<StaticIndex>>) -> &'a StaticIndex {
        if let Some(built) = index.get() { built } else { self.build_index(index) }
    }

    #[cold]
    #[inline(never)]
    fn build_index<'a>(&self, index: &'a OnceLock<Box<StaticIndex>>) -> &'a StaticIndex {
        index.get_or_init(|| {
            let mut chain: Vec<Ref<Self>> = std::iter::successors(Some(self.this()), |class| class.base()).collect();
            if let Some(second) = self.def().and_then(|def| def.second_base) {
                chain.retain(|class| !second.is_subclass(class));
                chain.extend(second.mro());
            }
            let with_dict = self.has_dict().then_some(&crate::builtins::object::INSTANCE);
            let owners = chain.iter().filter_map(|class| class.as_static()).chain(with_dict).map(Owner::Class);
            let members = MemberIndex::of(owners);
            let hooks = Hooks::find(|name| members.get(name));
            let next = native_next(members.get(s!("__next__")));
            let constructors = [s!("__new__"), s!("__init__")]
                .map(|name| Some(&members.member(name)?.def).filter(|def| def.owner.name() != "object"));
            Box::new(StaticIndex { members, ancestors: chain[1..].into(), hooks, next, constructors })
        })
    }

    /// `__name__`
    pub fn name(&self) -> Ref<Str> {
        match &self.origin {
            Origin::Heap(class) => class.name.get(),
            Origin::Static { def, .. } => Str::new(def.name.rsplit('.').next().unwrap_or_default()),
        }
    }

    /// `__qualname__`
    pub fn qualname(&self) -> Ref<Str> {
        self.heap().map_or_else(|| self.name(), |class| class.qualname.get())
    }

    /// `__module__`
    pub fn module(&self) -> Option<Value> {
        match self.def() {
            Some(def) => Some(def.name.rsplit_once('.').map_or("builtins", |(module, _)| module).into()),
            None => self.own(s!("__module__")),
        }
    }

    /// The name that a builtin class is declared with.
    pub fn builtin_name(&self) -> Option<&'static str> {
        self.def().map(|def| def.name)
    }

    /// The docstring of a builtin class.
    pub fn builtin_doc(&self) -> Option<&'static str> {
        self.def().map(|def| def.doc).filter(|doc| !doc.is_empty())
    }

    /// The name that error messages use: with its module for a builtin class, bare for others.
    pub fn message_name(&self) -> String {
        self.def().filter(|def| !def.bare_name).map_or_else(|| self.name().to_string(), |def| def.name.to_owned())
    }

    /// The qualified name, after its module unless that is `builtins` or `__main__`.
    pub fn full_name(&self) -> String {
        match self.module().and_then(|module| module.into_ref::<Str>().ok()) {
            Some(module) if *module != *"builtins" && *module != *"__main__" => format!("{module}.{}", self.qualname()),
            _ => self.qualname().to_string(),
        }
    }

    /// `__base__`
    pub fn base(&self) -> Option<Ref<Self>> {
        match &self.origin {
            Origin::Heap(class) => Some(class.base.get()),
            Origin::Static { base, .. } => base.map(|base| Ref::clone(base)),
        }
    }

    #[inline]
    fn with_ancestors<R>(&self, action: impl FnOnce(&[Ref<Self>]) -> R) -> R {
        match &self.origin {
            Origin::Heap(class) => action(&class.ancestors.borrow()),
            Origin::Static { index, .. } => action(&self.index(index).ancestors),
        }
    }

    /// The method resolution order, from this class on.
    pub fn mro(&self) -> Vec<Ref<Self>> {
        self.with_ancestors(|ancestors| std::iter::once(self.this()).chain(ancestors.iter().cloned()).collect())
    }

    /// The length of `__mro__`, which counts the class itself.
    pub fn mro_len(&self) -> usize {
        1 + self.with_ancestors(<[_]>::len)
    }

    /// Whether `other` is in the method resolution order. No `__subclasscheck__` is asked.
    #[inline]
    pub fn is_subclass(&self, other: &Ref<Self>) -> bool {
        ptr::eq(self, &**other) || self.with_ancestors(|ancestors| ancestors.iter().any(|class| class.is(other)))
    }

    /// Sets what follows the class in its method resolution order.
    pub fn set_ancestors(&self, ancestors: &[Ref<Self>]) -> PyResult<()> {
        let (Some(class), this) = (self.heap(), self.this()) else { return Ok(()) };
        let reference = Weak::new_in(&WEAK_REFERENCE, this.as_value(), None)?;
        let mut order = HeapVec::new();
        order.add_all(ancestors)?;
        // Every ancestor lists the class, so invalidation needs no recursion. Caches borrow from the old order, so
        // that stays until nothing more can fail.
        let is_new = |new: &&Ref<Self>| !class.ancestors.borrow().iter().any(|old| old.is(new));
        for ancestor in ancestors.iter().filter(is_new).filter_map(|it| it.heap()) {
            let mut subclasses = ancestor.subclasses.borrow_mut();
            if subclasses.len() == subclasses.capacity() {
                subclasses.retain(|subclass| subclass.get().is_some());
                let live = subclasses.len();
                subclasses.grow(live)?;
            }
            subclasses.add(reference.clone())?;
        }
        self.invalidate();
        class.ancestors.replace(order);
        Ok(())
    }

    /// The live classes that derive from this one, at any depth. Builtin classes keep no such list.
    pub fn descendants(&self) -> Vec<Ref<Self>> {
        let Some(class) = self.heap() else { return Vec::new() };
        class.subclasses.borrow().iter().filter_map(|subclass| subclass.get()?.into_ref().ok()).collect()
    }

    fn invalidate(&self) {
        let reset = |class: &Self| {
            if let Some(heap_class) = class.heap() {
                class.tag.set(heap().fresh_tag());
                heap_class.hooks.set(None);
                heap_class.next.set(None);
                drop(heap_class.resolved.take());
            }
        };
        reset(self);
        self.descendants().iter().for_each(|class| reset(class));
    }

    /// An entry of the class's own namespace.
    pub fn own(&self, name: &Ref<Str>) -> Option<Value> {
        match &self.origin {
            Origin::Heap(class) => class.namespace.borrow().get_name(name).cloned(),
            Origin::Static { index, .. } => self.index(index).members.own(name),
        }
    }

    /// The class's own namespace, in order. A `#[constant]` appears as its descriptor.
    pub fn own_items(&self) -> Vec<(Value, Value)> {
        match &self.origin {
            Origin::Heap(class) => class.namespace.borrow().iter().map(|(k, v)| (k.clone(), v.clone())).collect(),
            Origin::Static { index, .. } => self.index(index).members.own_items(),
        }
    }

    /// Searches the method resolution order, calling no descriptor.
    #[inline]
    pub fn lookup(&self, name: &Ref<Str>) -> Option<Value> {
        match &self.origin {
            Origin::Static { index, .. } => self.index(index).members.get(name),
            Origin::Heap(class) => {
                let known = class.resolved.borrow().get_name(name).map(Value::bound);
                known.unwrap_or_else(|| self.resolve(class, name))
            }
        }
    }

    #[inline(never)]
    fn resolve(&self, class: &HeapClass, name: &Ref<Str>) -> Option<Value> {
        let found = self.own(name).or_else(|| class.ancestors.borrow().iter().find_map(|base| base.own(name)));
        let mut resolved = class.resolved.borrow_mut();
        if resolved.len() >= MAX_RESOLVED {
            resolved.clear();
        }
        if name.as_value().kind() == Kind::Str && name.byte_len() <= MAX_RESOLVED_BYTES && !self.is_volatile(name) {
            // A cache that cannot grow is only slower.
            drop(resolved.set_name(name, found.clone().unwrap_or_else(Value::empty)));
        }
        found
    }

    /// Searches what follows `start` in the method resolution order, as `super` does.
    pub fn lookup_after(&self, start: &Ref<Self>, name: &Ref<Str>) -> Option<Value> {
        self.with_ancestors(|ancestors| {
            let skip = if ptr::eq(self, &**start) { 0 } else { ancestors.iter().position(|it| it.is(start))? + 1 };
            ancestors[skip..].iter().find_map(|class| class.own(name))
        })
    }

    pub(crate) fn mutable(&self, name: &Ref<Str>) -> PyResult<&HeapClass> {
        self.heap()
            .ok_or_else(|| type_error!("cannot set '{name}' attribute of immutable type '{}'", self.message_name()))
    }

    /// Writes to the class's own namespace.
    pub fn set(&self, name: &Ref<Str>, value: Value) -> PyResult<()> {
        let class = self.mutable(name)?;
        let is_plain = |value: &Value| value.class().heap().is_none() && !value.class().hooks().descriptor;
        let replaces_plain =
            is_plain(&value) && !name.as_bytes().starts_with(b"__") && self.own(name).is_some_and(|old| is_plain(&old));
        if !replaces_plain || class.volatile.borrow().find_name(name).is_none() {
            self.invalidate();
            let mut volatile = class.volatile.borrow_mut();
            if replaces_plain { volatile.set_name(name, Value::none())? } else { drop(volatile.remove_name(name)) }
        }
        class.namespace.borrow_mut().set_name(name, value)
    }

    /// Whether the value that a search finds for this name can change without a change of tag.
    pub(crate) fn is_volatile(&self, name: &Ref<Str>) -> bool {
        let is_marked =
            |class: &Self| class.heap().is_some_and(|class| class.volatile.borrow().find_name(name).is_some());
        is_marked(self) || self.with_ancestors(|ancestors| ancestors.iter().any(|class| is_marked(class)))
    }

    /// Fills the namespace of a new class.
    pub fn set_namespace(&self, namespace: Table) {
        if let Some(class) = self.heap() {
            self.invalidate();
            class.namespace.replace(namespace.unwatched());
        }
    }

    /// Removes an entry of the class's own namespace.
    pub fn remove(&self, name: &Ref<Str>) -> PyResult<Option<Value>> {
        let class = self.mutable(name)?;
        self.invalidate();
        Ok(class.namespace.borrow_mut().remove_name(name))
    }

    #[inline(always)]
    pub(crate) fn hooks(&self) -> Hooks {
        // Every arm gives a place, so that a caller loads only the hook that it wants.
        *match &self.origin {
            Origin::Static { index, .. } => &self.index(index).hooks,
            // SAFETY: the hooks are copied at once.
            Origin::Heap(class) => unsafe { &*class.hooks.as_ptr() }.as_ref().unwrap_or_else(|| self.find_hooks(class)),
        }
    }

    #[cold]
    #[inline(never)]
    fn find_hooks<'a>(&self, class: &'a HeapClass) -> &'a Hooks {
        let hooks = Hooks::find(|name| self.lookup(name));
        // SAFETY: no borrow of the cell is alive, and the caller copies the result at once.
        unsafe { &mut *class.hooks.as_ptr() }.insert(hooks)
    }

    /// The `__new__` and the `__init__` of a builtin class, unless they are those of `object`.
    #[inline]
    pub(crate) fn native_constructors(&self) -> [Option<&'static Def>; 2] {
        match &self.origin {
            Origin::Static { index, .. } => self.index(index).constructors,
            Origin::Heap(_) => [None; 2],
        }
    }

    /// The `__next__` of a builtin iterator, or one inherited from it, which reports its end without an exception.
    #[inline]
    pub(crate) fn native_next(&self) -> Option<NativeNext> {
        match &self.origin {
            Origin::Static { index, .. } => self.index(index).next,
            Origin::Heap(class) => class.next.get().unwrap_or_else(|| {
                let next = native_next(self.lookup(s!("__next__")));
                class.next.set(Some(next));
                next
            }),
        }
    }

    /// Its traits, the inherited ones included.
    #[inline]
    pub fn traits(&self) -> Traits {
        self.traits.get()
    }

    /// Changes the pattern and abstractness traits of a Python class; the others are fixed.
    pub fn set_traits(&self, traits: Traits) {
        let free = Traits::SEQUENCE.or(Traits::MAPPING).or(Traits::ABSTRACT);
        if self.heap().is_some() {
            self.traits.set(Traits(self.traits().without(free).0 | traits.0 & free.0));
            self.invalidate();
        }
    }

    /// Whether instances have a `__dict__`.
    #[inline]
    pub fn has_dict(&self) -> bool {
        self.traits().has(Traits::DICT)
    }

    /// Whether an instance's `__class__` may be other than its type.
    pub fn can_disguise(&self) -> bool {
        self.hooks().can_disguise
    }

    /// Whether instances can be weakly referenced.
    pub fn allows_weak_references(&self) -> bool {
        self.traits().has(Traits::WEAK)
    }

    /// How many members an instance has, inherited ones included.
    pub fn member_count(&self) -> usize {
        self.members.into()
    }

    /// Whether instances have the payload `T`, so that [`Ref::with_class`] accepts this class.
    #[inline]
    pub fn has_payload<T: Payload>(&self) -> bool {
        ptr::eq(self.layout, T::layout())
    }

    /// The builtin class that introduced the payload of this class's instances.
    pub fn payload_class(&self) -> &'static Ref<Self> {
        self.layout.class
    }

    pub(crate) fn lays_out_like(&self, other: &Self) -> bool {
        ptr::eq(self.layout, other.layout) && self.members == other.members && self.has_dict() == other.has_dict()
    }

    /// The field of the first inline attribute.
    #[inline]
    pub(crate) fn first_inline_field(&self) -> usize {
        1 + usize::from(self.members)
    }

    fn size_instances(&self, attributes: usize) {
        let fields = match (self.has_dict(), self.members) {
            (true, _) => self.first_inline_field() + attributes.min(MAX_INLINE_ATTRIBUTES),
            (false, 0) => 0,
            (false, _) => self.first_inline_field(),
        };
        self.instance_fields.set(self.instance_fields.get().max(fields.min(MAX_FIELDS) as u8));
    }

    /// Gives new instances room for this many attributes beyond those of `__base__`.
    pub fn expect_attributes(&self, count: usize) {
        let Some(base) = self.base() else { return };
        let count = count + usize::from(base.instance_fields.get()).saturating_sub(base.first_inline_field());
        self.size_instances(if count == 0 { UNDECLARED_ATTRIBUTES } else { count });
    }

    /// The field in which instances keep the attribute `name` inline.
    #[inline]
    pub(crate) fn inline_field(&self, name: &Ref<Str>) -> Option<usize> {
        let position = self.heap()?.keys.borrow().iter().position(|key| key.equals(name))?;
        Some(self.first_inline_field() + position)
    }

    /// For an instance that has `fields` fields.
    pub(super) fn add_inline_field(&self, name: &Ref<Str>, fields: usize) -> Option<usize> {
        let class = self.heap().filter(|_| name.as_value().kind() == Kind::Str)?;
        let mut keys = class.keys.borrow_mut();
        let room = fields.saturating_sub(self.first_inline_field());
        if keys.len() >= room.clamp(FREELY_INLINE_ATTRIBUTES, MAX_INLINE_ATTRIBUTES) {
            return None;
        }
        keys.push(name.clone());
        self.size_instances(keys.len());
        // Caches rely on instances having no attribute that the class has no key for.
        self.tag.set(heap().fresh_tag());
        Some(self.first_inline_field() + keys.len() - 1)
    }
}

// SAFETY: a static type owns no counted reference.
unsafe impl State for Type {
    const TRACED: bool = true;

    fn trace(&self, tracer: &mut Tracer) {
        if let Some(class) = self.heap() {
            class.trace(tracer);
        }
    }

    fn save(&self, out: &mut Saver) {
        out.value(self.layout.class.as_value());
        (self.members, self.traits(), self.instance_fields.get()).save(out);
        if let Some(class) = self.heap() {
            class.save(out);
        }
    }

    fn describe(schema: &mut Schema) -> String {
        schema.by_hand::<Self>(<(u8, Traits, u8, HeapClass)>::describe)
    }

    fn load(input: &mut Loader) -> LoadResult<Self> {
        let base = Ref::<Self>::load(input)?;
        let (members, traits, fields): (u8, Traits, u8) = State::load(input)?;
        let is_static = !base.as_value().is_counted();
        input.require(is_static && usize::from(members.max(fields)) <= MAX_FIELDS, "a class has no valid layout")?;
        let this = Self::in_heap(base.layout, members, traits, HeapClass::load(input)?);
        this.instance_fields.set(fields.max(this.instance_fields.get()));
        Ok(this)
    }

    /// Caches borrow from a class's ancestors until one of them invalidates it, so each must list the class.
    fn link(&self) -> bool {
        let Some(class) = self.heap() else { return false };
        let ancestors = class.ancestors.take();
        class.keys.borrow().len() <= MAX_INLINE_ATTRIBUTES && self.set_ancestors(&ancestors).is_ok()
    }
}
