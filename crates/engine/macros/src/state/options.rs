//! What `#[state(…)]` says of a type or a field.

use syn::{Attribute, Expr, LitInt, LitStr, Path, Result, Type};

#[derive(Default)]
pub struct Options {
    pub serde: bool,
    pub skip: bool,
    pub cache: bool,
    pub charge: Option<Expr>,
    pub since: Option<u16>,
    pub until: Option<u16>,
    pub default: Option<Expr>,
    pub was: Option<Type>,
    pub version: Option<u16>,
    pub name: Option<LitStr>,
    pub check: Option<Path>,
    pub refuse: Option<Path>,
}

/// What a dump holds in the place of a field.
pub enum Stored<'a> {
    Nothing,
    Field,
    Earlier(&'a Type),
}

impl Options {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("state")) {
            attribute.parse_nested_meta(|meta| {
                let number = || meta.value()?.parse::<LitInt>()?.base10_parse().map(Some);
                match meta.path.require_ident()?.to_string().as_str() {
                    "serde" => options.serde = true,
                    "skip" => options.skip = true,
                    "cache" => options.cache = true,
                    "charge" => (options.skip, options.charge) = (true, Some(meta.value()?.parse()?)),
                    "since" => options.since = number()?,
                    "until" => options.until = number()?,
                    "default" => options.default = Some(meta.value()?.parse()?),
                    "was" => options.was = Some(meta.value()?.parse()?),
                    "version" => options.version = number()?,
                    "name" => options.name = Some(meta.value()?.parse()?),
                    "check" => options.check = Some(meta.value()?.parse()?),
                    "refuse" => options.refuse = Some(meta.value()?.parse()?),
                    _ => return Err(meta.error("unknown option: the docs of `derive(State)` list them")),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }

    /// Whether the versions that a field names fit its type, which is at `current`.
    pub fn fits(&self, current: u16) -> bool {
        self.since.is_none_or(|since| (2..=current).contains(&since))
            && self.until.is_none_or(|until| (1..current).contains(&until))
            && (self.was.is_none() || self.since.is_some())
    }

    pub fn stored_in(&self, version: u16) -> Stored<'_> {
        if self.skip || self.cache || self.until.is_some_and(|until| version > until) {
            Stored::Nothing
        } else if self.since.is_some_and(|since| version < since) {
            self.was.as_ref().map_or(Stored::Nothing, Stored::Earlier)
        } else {
            Stored::Field
        }
    }
}
