//! Matching a call to a native function's parameters, with CPython's messages.

use super::{Args, Def, Keywords, Owner, Role};
use crate::prelude::*;
use crate::suggest::closest;

#[doc(hidden)]
pub struct Param {
    pub name: &'static str,
    pub required: bool,
}

/// Positional-only parameters come first, then other positional ones, then keyword-only ones.
#[doc(hidden)]
pub struct Signature {
    pub params: &'static [Param],
    pub positional_only: u8,
    pub positional: u8,
    /// Takes `*args`.
    pub rest: bool,
    /// Takes `**kwargs`.
    pub kwargs: bool,
}

pub(crate) fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

#[inline(never)]
fn accepts(class: &Class, receiver: &Value) -> bool {
    receiver.is_instance(class) || class.def().is_some_and(|def| def.lends_members)
}

impl Def {
    /// The name in most messages: a constructor goes by its class.
    pub(super) fn short_name(&self) -> &'static str {
        match self.name {
            "__new__" | "__init__" => self.owner.name().rsplit('.').next().unwrap_or_default(),
            name => name,
        }
    }

    fn long_name(&self) -> String {
        match self.owner {
            _ if self.short_name() != self.name => self.short_name().to_owned(),
            Owner::Module(module) if module.name != "builtins" => format!("{}.{}", module.name, self.name),
            _ => self.qualname(),
        }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn split_instance<'a>(&self, all: Args<'a>) -> PyResult<(&'a Value, Args<'a>)> {
        match (all.split_first(), self.owner) {
            (Some((this, args)), Owner::Class(class)) if this.has_class(class) || accepts(class, this) => {
                Ok((this, args))
            }
            (split, _) => Err(self.wrong_receiver(split.map(|(this, _)| this))),
        }
    }

    /// Whether each value is exactly of the class that declares this member.
    #[inline(always)]
    pub(crate) fn is_of_class_of<const N: usize>(&self, values: [&Value; N]) -> bool {
        matches!(self.owner, Owner::Class(class) if values.iter().all(|value| value.has_class(class)))
    }

    #[cold]
    pub(super) fn wrong_receiver(&self, this: Option<&Value>) -> PyErr {
        let (name, owner) = (self.name, self.owner.name());
        match this.map(Value::type_name) {
            None if self.is_dunder() => type_error!("descriptor '{name}' of '{owner}' object needs an argument"),
            None => type_error!("unbound method {}() needs an argument", self.qualname()),
            Some(given) if self.is_dunder() && self.role == Role::Method => {
                type_error!("descriptor '{name}' requires a '{owner}' object but received a '{given}'")
            }
            Some(given) => type_error!("descriptor '{name}' for '{owner}' objects doesn't apply to a '{given}' object"),
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn split_class<'a>(&self, all: Args<'a>) -> PyResult<(&'a Value, Args<'a>)> {
        match (all.split_first(), self.owner) {
            (Some((this, args)), Owner::Class(owner))
                if this.downcast::<Type>().is_some_and(|it| it.is_subclass(owner)) =>
            {
                Ok((this, args))
            }
            (split, _) => Err(self.wrong_class(split.map(|(this, _)| this))),
        }
    }

    #[cold]
    fn wrong_class(&self, this: Option<&Value>) -> PyErr {
        let (name, owner) = (self.name, self.owner.name());
        let Some(this) = this else { return type_error!("{owner}.{name}(): not enough arguments") };
        match this.downcast::<Type>().map(|class| class.message_name()) {
            Some(given) => type_error!("{owner}.{name}({given}): {given} is not a subtype of {owner}"),
            None => type_error!("{owner}.{name}(X): X is not a type object ({})", this.type_name()),
        }
    }

    #[doc(hidden)]
    pub fn extra_keywords<'a>(&self, args: Args<'a>) -> Keywords<'a> {
        let mut keywords = args.keywords();
        keywords.except = &self.signature.params[self.signature.positional_only.into()..];
        keywords
    }

    /// The value of each parameter. `required` and `positional` repeat the signature as constants.
    #[doc(hidden)]
    #[inline(always)]
    pub fn bind<'a, const N: usize>(
        &self,
        args: Args<'a>,
        required: u8,
        positional: u8,
    ) -> PyResult<[Option<&'a Value>; N]> {
        let values = args.values();
        if !args.has_keywords() && values.len() >= required.into() && values.len() <= positional.into() {
            return Ok(std::array::from_fn(|index| values.get(index)));
        }
        let mut bound = [None; N];
        self.bind_fully(values, args.keyword_names(), &mut bound)?;
        // Item by item, so that the quick path above never has to pass through memory.
        Ok(std::array::from_fn(|index| bound[index]))
    }

    #[inline(never)]
    fn bind_fully<'a>(
        &self,
        values: &'a [Value],
        keywords: &'a [Ref<Str>],
        bound: &mut [Option<&'a Value>],
    ) -> PyResult<()> {
        let args = Args::with_keywords(values, keywords);
        let Signature { params, positional_only, positional, rest, kwargs } = self.signature;
        let (first_named, positional, given) =
            (usize::from(positional_only), usize::from(positional), args.positional());
        if args.has_keywords() && !kwargs && first_named == params.len() {
            return Err(type_error!("{}() takes no keyword arguments", self.long_name()));
        }
        let least = params[..first_named].iter().filter(|param| param.required).count();
        if given.len() < least || (given.len() > positional && !rest) {
            return Err(self.wrong_count(args, least));
        }
        bound.iter_mut().take(positional).zip(given).for_each(|(slot, value)| *slot = Some(value));
        let mut unknown = None;
        for (keyword, value) in args.keywords().iter() {
            match (first_named..params.len()).find(|&index| **keyword == *params[index].name) {
                Some(index) if bound[index].is_some() => {
                    let (name, position) = (self.short_name(), index + 1);
                    return Err(type_error!(
                        "argument for {name}() given by name ('{keyword}') and position ({position})"
                    ));
                }
                Some(index) => bound[index] = Some(value),
                None => unknown = unknown.or(Some(keyword)),
            }
        }
        if let Some(index) = (0..params.len()).find(|&index| params[index].required && bound[index].is_none()) {
            let (name, missing) = (self.short_name(), params[index].name);
            return Err(type_error!("{name}() missing required argument '{missing}' (pos {})", index + 1));
        }
        let Some(keyword) = unknown.filter(|_| !kwargs) else { return Ok(()) };
        let similar = closest(&keyword.to_str_lossy(), params[first_named..].iter().map(|param| param.name));
        let hint = similar.map(|similar| format!(". Did you mean '{similar}'?")).unwrap_or_default();
        Err(type_error!("{}() got an unexpected keyword argument '{keyword}'{hint}", self.short_name()))
    }

    #[cold]
    fn wrong_count(&self, args: Args<'_>, least: usize) -> PyErr {
        let Signature { params, positional_only, positional, rest, .. } = self.signature;
        let (name, most, given) = (self.short_name(), usize::from(positional), args.positional().len());
        let (expected, bound) = if given < least { (least, "at least ") } else { (most, "at most ") };
        let (s, fixed) = (plural(expected), least == most && !rest);
        if self.role == Role::Setter {
            return PyErr::new(&exc::TYPE_ERROR, format!("cannot delete '{name}' attribute"));
        }
        if usize::from(positional_only) == params.len() {
            let bound = if fixed { "" } else { bound };
            return match most {
                _ if self.is_dunder() && name == self.name => {
                    type_error!("expected {bound}{expected} argument{s}, got {given}")
                }
                0 if !self.is_dunder() => type_error!("{}() takes no arguments ({given} given)", self.long_name()),
                1 if fixed && !self.is_dunder() => {
                    type_error!("{}() takes exactly one argument ({given} given)", self.long_name())
                }
                _ => type_error!("{name} expected {bound}{expected} argument{s}, got {given}"),
            };
        }
        let (all, total) = (args.values().len(), params.len());
        if all > total && !rest {
            return type_error!("{name}() takes at most {total} argument{} ({all} given)", plural(total));
        }
        if most == 0 {
            return type_error!("{name}() takes no positional arguments");
        }
        let all_required = !rest && params[..most].iter().all(|param| param.required) && expected == most;
        let bound = if all_required { "exactly " } else { bound };
        type_error!("{name}() takes {bound}{expected} positional argument{s} ({given} given)")
    }
}
