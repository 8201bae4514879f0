//! The tests that `match` makes.

use montane_bytecode::{Name, Reg, Shape, Src};

use super::running::Running;
use crate::builtins::object::Object;
use crate::native::plural;
use crate::object::Traits;
use crate::prelude::*;

fn store_all(run: &Running<'_>, registers: &[Reg], values: HeapVec<Value>) -> PyResult<bool> {
    registers.iter().zip(values).for_each(|(&register, value)| run.set(register, value));
    Ok(true)
}

impl Vm {
    pub(super) fn has_shape(&mut self, subject: &Value, shape: Shape) -> PyResult<bool> {
        let (kind, least, is_exact) = match shape {
            Shape::Sequence(len) => (Traits::SEQUENCE, len as usize, true),
            Shape::SequenceAtLeast(len) => (Traits::SEQUENCE, len as usize, false),
            Shape::Mapping(len) => (Traits::MAPPING, len as usize, false),
        };
        if !subject.class().traits().has(kind) {
            return Ok(false);
        }
        Ok(if is_exact { self.len(subject)? == least } else { least == 0 || self.len(subject)? >= least })
    }

    pub(super) fn match_keys(
        &mut self,
        run: &Running<'_>,
        subject: &Value,
        keys: &[Src],
        registers: &[Reg],
    ) -> PyResult<bool> {
        // The compiler refuses constant keys that repeat.
        let seen = keys.iter().any(|key| !matches!(key, Src::Const(_))).then(Dict::empty);
        let keys: HeapVec<Value> = keys.iter().map(|&key| run.read(key)).collect();
        let mut values = HeapVec::with_capacity(keys.len());
        for key in &keys {
            if let Some(seen) = &seen {
                if seen.contains(self, key)? {
                    return Err(value_error!("mapping pattern checks duplicate key ({})", self.repr(key)?));
                }
                seen.set(self, key, Value::none())?;
            }
            let value = match subject.exact::<Dict>() {
                Some(dict) => dict.get(self, key)?,
                None => {
                    let missing = Value::from(Ref::new(Object));
                    Some(self.call_method(subject, s!("get"), &[key.clone(), missing.clone()])?)
                        .filter(|it| !it.is(&missing))
                }
            };
            let Some(value) = value else { return Ok(false) };
            values.push(value);
        }
        store_all(run, registers, values)
    }

    pub(super) fn match_class(
        &mut self,
        run: &Running<'_>,
        subject: &Value,
        class: &Value,
        keywords: &[Name],
        registers: &[Reg],
    ) -> PyResult<bool> {
        let class = class.downcast::<Type>().ok_or_else(|| type_error!("called match pattern must be a class"))?;
        if !self.is_instance(subject, class.as_value())? {
            return Ok(false);
        }
        let positional = registers.len().saturating_sub(keywords.len());
        let (mut values, mut names) = (HeapVec::with_capacity(registers.len()), Tuple::empty());
        if positional > 0 {
            let declared = self.find_attr(class.as_value(), s!("__match_args__"))?;
            let matches_self = declared.is_none() && class.payload_class().traits().has(Traits::MATCHES_SELF);
            if let Some(declared) = declared {
                names = declared.exact::<Tuple>().cloned().ok_or_else(|| {
                    type_error!(
                        "{}.__match_args__ must be a tuple (got {})",
                        class.message_name(),
                        declared.type_name()
                    )
                })?;
            }
            let allowed = if matches_self { 1 } else { names.len() };
            if positional > allowed {
                let (name, s) = (class.message_name(), plural(allowed));
                return Err(type_error!("{name}() accepts {allowed} positional sub-pattern{s} ({positional} given)"));
            }
            values.extend(matches_self.then(|| subject.clone()));
        }
        let names = names.iter().take(positional).chain(keywords.iter().map(|&name| run.name(name).as_value()));
        for (index, name) in names.clone().enumerate() {
            let name = name
                .exact::<Str>()
                .ok_or_else(|| type_error!("__match_args__ elements must be strings (got {})", name.type_name()))?;
            self.charge_items(index)?;
            if names
                .clone()
                .take(index)
                .any(|earlier| earlier.exact::<Str>().is_some_and(|earlier| earlier.equals(name)))
            {
                return Err(type_error!("{}() got multiple sub-patterns for attribute '{name}'", class.message_name()));
            }
            let Some(value) = self.find_attr(subject, name)? else { return Ok(false) };
            values.push(value);
        }
        store_all(run, registers, values)
    }
}
