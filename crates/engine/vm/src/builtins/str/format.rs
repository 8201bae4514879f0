//! `str.format` and `str.format_map`, and the parser behind them as the module `_string`.

use montane_text::format::Spec;
use montane_text::format::template::{self, Access, Field, Key};

use super::STR;
use crate::builtins::format::{format_into, write_small};
use crate::prelude::*;
use crate::text::{USUAL_GROWTH, invalid, new_str};

/// A spec may hold fields, but theirs may not.
const MAX_DEPTH: u8 = 2;

#[derive(Clone, Copy)]
enum Source<'a> {
    Arguments(Args<'a>),
    Mapping(&'a Value),
}

enum Numbering {
    Undecided,
    Automatic { next: usize },
    Manual,
}

struct Formatter<'a> {
    source: Source<'a>,
    numbering: Numbering,
}

fn key_value(key: Key<'_>) -> PyResult<Value> {
    match key {
        Key::Position(index) => Ok(index.into()),
        Key::Name(name) => new_str(name).map(Into::into),
    }
}

impl Formatter<'_> {
    fn format(vm: &mut Vm, text: &Str, source: Source<'_>) -> PyResult<Ref<Str>> {
        let mut out = Vec::new();
        out.grow(text.byte_len() + USUAL_GROWTH)?;
        vm.charge(text.byte_len() / 8)?;
        Formatter { source, numbering: Numbering::Undecided }.render(vm, &mut out, text.as_bytes(), MAX_DEPTH)?;
        new_str(&out)
    }

    fn render(&mut self, vm: &mut Vm, out: &mut Vec<u8>, mut text: &[u8], depth: u8) -> PyResult<()> {
        if depth == 0 {
            return Err(value_error!("Max string recursion exceeded"));
        }
        while !text.is_empty() {
            let (literal, field) = template::next_piece(&mut text).map_err(invalid)?;
            // Small fields are written unchecked, so the whole is checked between them.
            reserve(out.len() + literal.len())?;
            out.extend_from_slice(literal);
            field.map_or(Ok(()), |field| self.render_field(vm, out, &field, depth))?;
        }
        Ok(())
    }

    fn render_field(&mut self, vm: &mut Vm, out: &mut Vec<u8>, field: &Field<'_>, depth: u8) -> PyResult<()> {
        vm.charge(2)?;
        let value = self.resolve(vm, field.name)?;
        let value = match field.conversion.map(|point| (point, char::from_u32(point))) {
            None => value,
            Some((_, Some('s'))) => vm.str(&value)?.into(),
            Some((_, Some('r'))) => vm.repr(&value)?.into(),
            Some((_, Some('a'))) => vm.ascii(&value)?.into(),
            Some((point, _)) => return Err(invalid(template::unknown_conversion(point))),
        };
        let mut expanded = Vec::new();
        let spec = match field.spec.contains(&b'{') {
            true => self.render(vm, &mut expanded, field.spec, depth - 1).map(|()| &expanded[..])?,
            false => field.spec,
        };
        let written = match spec {
            [] => format_into(out, &value, s!("")),
            _ => Spec::parse(spec, "").is_ok_and(|spec| write_small(out, &value, &spec)),
        };
        if !written {
            let text = vm.format(&value, &new_str(spec)?)?;
            vm.charge_bytes(text.byte_len())?;
            out.add_all(text.as_bytes())?;
        }
        Ok(())
    }

    fn position(&mut self, given: Option<usize>) -> PyResult<usize> {
        const AUTOMATIC: &str = "automatic field numbering";
        const MANUAL: &str = "manual field specification";
        let index;
        (index, self.numbering) = match (given, &self.numbering) {
            (Some(_), Numbering::Automatic { .. }) => {
                return Err(value_error!("cannot switch from {AUTOMATIC} to {MANUAL}"));
            }
            (None, Numbering::Manual) => return Err(value_error!("cannot switch from {MANUAL} to {AUTOMATIC}")),
            (Some(index), _) => (index, Numbering::Manual),
            (None, Numbering::Undecided) => (0, Numbering::Automatic { next: 1 }),
            (None, &Numbering::Automatic { next }) => (next, Numbering::Automatic { next: next + 1 }),
        };
        Ok(index)
    }

    fn resolve(&mut self, vm: &mut Vm, mut name: &[u8]) -> PyResult<Value> {
        let mut value = match (template::argument(&mut name).map_err(invalid)?, self.source) {
            (Key::Name(key @ [_, ..]), Source::Mapping(mapping)) => vm.get_item(mapping, new_str(key)?.as_value())?,
            (Key::Name(key @ [_, ..]), Source::Arguments(args)) => {
                vm.charge(args.keyword_names().len() / 4)?;
                let found = args.keywords().iter().find(|(name, _)| name.as_bytes() == key);
                found.ok_or_else(|| PyErr::new(&exc::KEY_ERROR, Str::from_text(key)))?.1.clone()
            }
            (_, Source::Mapping(_)) => return Err(value_error!("Format string contains positional fields")),
            (key, Source::Arguments(args)) => {
                let index = self.position(if let Key::Position(index) = key { Some(index) } else { None })?;
                let found = args.positional().get(index).cloned();
                found.ok_or_else(|| index_error!("Replacement index {index} out of range for positional args tuple"))?
            }
        };
        while let Some(access) = template::next_access(&mut name).map_err(invalid)? {
            vm.charge(2)?;
            value = match access {
                Access::Attribute(attribute) => vm.get_attr(&value, &new_str(attribute)?)?,
                Access::Item(key) => vm.get_item(&value, &key_value(key)?)?,
            };
        }
        Ok(value)
    }
}

#[members(STR)]
impl StrTemplates {
    /// Return the string with each field between braces replaced by a formatted argument.
    fn format(vm: &mut Vm, this: &Ref<Str>, args: Args<'_>) -> PyResult<Ref<Str>> {
        Formatter::format(vm, this, Source::Arguments(args))
    }

    /// Like format, with the values taken from a mapping.
    fn format_map(vm: &mut Vm, this: &Ref<Str>, mapping: &Value) -> PyResult<Ref<Str>> {
        Formatter::format(vm, this, Source::Mapping(mapping))
    }
}

module!(STRING_PARSER = ModuleDef::new("_string"));

fn expect_str(value: &Value) -> PyResult<&[u8]> {
    value
        .downcast::<Str>()
        .map(|text| text.as_bytes())
        .ok_or_else(|| type_error!("expected str, got {}", value.type_name()))
}

#[members(STRING_PARSER)]
impl TemplateParser {
    /// Iterate over the (literal, field name, spec, conversion) of a template.
    fn formatter_parser(vm: &mut Vm, text: &Value) -> Step {
        let (mut text, mut pieces) = (expect_str(text)?, HeapVec::<Value>::new());
        vm.charge(text.len() / 8)?;
        while !text.is_empty() {
            vm.charge(4)?;
            let (literal, field) = template::next_piece(&mut text).map_err(invalid)?;
            let name = field.as_ref().map(|field| new_str(field.name)).transpose()?;
            let spec = field.as_ref().map(|field| new_str(field.spec)).transpose()?;
            let conversion = field.and_then(|field| field.conversion).map(Str::from_char);
            pieces.add(tuple![new_str(literal)?, name, spec, conversion].into())?;
        }
        vm.start_iter(&pieces.into())
    }

    /// Split a field name into its argument and an iterator of (is an attribute, key).
    fn formatter_field_name_split(vm: &mut Vm, name: &Value) -> PyResult<(Value, Value)> {
        let (mut name, mut accesses) = (expect_str(name)?, HeapVec::<Value>::new());
        vm.charge(name.len() / 8)?;
        let first = key_value(template::argument(&mut name).map_err(invalid)?)?;
        while let Some(access) = template::next_access(&mut name).map_err(invalid)? {
            vm.charge(4)?;
            accesses.add(match access {
                Access::Attribute(attribute) => (true, new_str(attribute)?).into(),
                Access::Item(key) => (false, key_value(key)?).into(),
            })?;
        }
        Ok((first, vm.iter(&accesses.into())?))
    }
}
