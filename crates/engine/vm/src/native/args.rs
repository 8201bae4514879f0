//! The arguments of a call.

use crate::prelude::*;

/// Borrowed arguments. The last `keywords.len()` values are passed by those names.
#[derive(Clone, Copy, Default)]
pub struct Args<'a> {
    values: &'a [Value],
    keywords: &'a [Ref<Str>],
}

impl<'a> Args<'a> {
    /// Arguments that are all positional.
    #[inline(always)]
    pub fn new(positional: &'a [Value]) -> Self {
        Self { values: positional, keywords: &[] }
    }

    /// Arguments whose last values are passed by these names.
    #[inline(always)]
    pub fn with_keywords(values: &'a [Value], keywords: &'a [Ref<Str>]) -> Self {
        Self { values, keywords: &keywords[..keywords.len().min(values.len())] }
    }

    /// Positional values, then keyword values.
    #[inline(always)]
    pub fn values(self) -> &'a [Value] {
        self.values
    }

    /// The names of the keyword arguments, in order.
    #[inline(always)]
    pub fn keyword_names(self) -> &'a [Ref<Str>] {
        self.keywords
    }

    /// The arguments that have no name.
    #[inline(always)]
    pub fn positional(self) -> &'a [Value] {
        &self.values[..self.values.len() - self.keywords.len()]
    }

    /// The arguments that have a name.
    #[inline]
    pub fn keywords(self) -> Keywords<'a> {
        Keywords { names: self.keywords, values: &self.values[self.positional().len()..], except: &[] }
    }

    /// Whether any argument has a name.
    #[inline(always)]
    pub fn has_keywords(self) -> bool {
        !self.keywords.is_empty()
    }

    /// The first positional argument, and the others.
    #[inline(always)]
    pub fn split_first(self) -> Option<(&'a Value, Self)> {
        (self.values.len() > self.keywords.len()).then(|| (&self.values[0], Self { values: &self.values[1..], ..self }))
    }

    /// Calls `action` with `first` put before these arguments.
    #[inline(always)]
    pub fn with_first<R>(self, first: &Value, action: impl FnOnce(Args<'_>) -> R) -> R {
        let mut borrowed = super::Borrowed::new();
        action(Args { values: borrowed.prepend(first, self.values), keywords: self.keywords })
    }
}

/// The keyword arguments of a call, less those that named parameters took.
#[derive(Clone, Copy)]
pub struct Keywords<'a> {
    names: &'a [Ref<Str>],
    values: &'a [Value],
    pub(super) except: &'a [super::Param],
}

impl<'a> Keywords<'a> {
    /// Each name with its value, in the order of the call.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (&'a Ref<Str>, &'a Value)> {
        self.names.iter().zip(self.values).filter(move |(name, _)| self.except.iter().all(|it| ***name != *it.name))
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.iter().next().is_none()
    }

    /// The value that was passed as `name`.
    pub fn get(self, name: &str) -> Option<&'a Value> {
        self.iter().find(|(key, _)| ***key == *name).map(|(_, value)| value)
    }

    /// A new dict, as `**kwargs` would hold.
    pub fn to_dict(self) -> PyResult<Ref<Dict>> {
        let dict = Dict::empty();
        dict.table_mut().make_room(self.names.len())?;
        self.iter().try_for_each(|(name, value)| dict.set_name(name, value)).map(|()| dict)
    }
}

/// Arguments that are kept, or put together piece by piece.
#[derive(Clone, Default, State)]
pub struct OwnedArgs {
    /// The positional arguments, then the values of the keywords.
    pub values: HeapVec<Value>,
    /// The names of the last values.
    pub keywords: HeapVec<Ref<Str>>,
}

impl OwnedArgs {
    /// A copy of `args`. Checks the memory limit.
    pub fn new(args: Args<'_>) -> PyResult<Self> {
        let mut owned = Self::default();
        owned.values.add_all(args.values)?;
        owned.keywords.add_all(args.keywords)?;
        Ok(owned)
    }

    /// The arguments of `f(*positional, **keywords)`.
    pub fn spread(positional: &[Value], keywords: Option<&Dict>) -> PyResult<Self> {
        let mut owned = Self::default();
        owned.values.grow(positional.len() + keywords.map_or(0, Dict::len))?;
        owned.values.add_all(positional)?;
        if let Some(keywords) = keywords {
            owned.keywords.grow(keywords.len())?;
            for (name, value) in keywords.table().iter() {
                owned.add_keyword(
                    name.downcast().ok_or_else(|| type_error!("keywords must be strings"))?,
                    value.clone(),
                )?;
            }
        }
        Ok(owned)
    }

    /// Appends `name=value`.
    #[inline]
    pub fn add_keyword(&mut self, name: &Ref<Str>, value: Value) -> PyResult<()> {
        self.values.add(value)?;
        self.keywords.add(name.clone())
    }

    /// Borrows them, to make a call.
    #[inline]
    pub fn args(&self) -> Args<'_> {
        Args::with_keywords(&self.values, &self.keywords)
    }
}
