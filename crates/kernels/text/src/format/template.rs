//! Parsing `str.format` templates and their field names.

use super::spec::eat_number;
use crate::utf8;

/// `{name!conversion:spec}`
pub struct Field<'a> {
    pub name: &'a [u8],
    pub conversion: Option<u32>,
    /// May hold fields of its own.
    pub spec: &'a [u8],
}

/// Consumes some literal text, and the field that follows it unless a doubled brace or the end does.
#[inline]
pub fn next_piece<'a>(template: &mut &'a [u8]) -> Result<(&'a [u8], Option<Field<'a>>), String> {
    let text = *template;
    let Some(at) = text.iter().position(|byte| matches!(byte, b'{' | b'}')) else {
        return Ok((std::mem::take(template), None));
    };
    match text[at..] {
        [b'{', b'{', ..] | [b'}', b'}', ..] => {
            *template = &text[at + 2..];
            Ok((&text[..=at], None))
        }
        [b'{', _, ..] => {
            *template = &text[at + 1..];
            Ok((&text[..at], Some(field(template)?)))
        }
        _ => Err(format!("Single '{}' encountered in format string", char::from(text[at]))),
    }
}

#[inline]
fn field<'a>(template: &mut &'a [u8]) -> Result<Field<'a>, String> {
    let mut in_index = false;
    let end = template.iter().position(|&byte| {
        in_index = if in_index { byte != b']' } else { byte == b'[' };
        !in_index && matches!(byte, b'{' | b'}' | b':' | b'!')
    });
    let end = end.ok_or("expected '}' before end of string")?;
    let mut field = Field { name: &template[..end], conversion: None, spec: b"" };
    let mut mark = template[end];
    *template = &template[end + 1..];
    if mark == b'{' {
        return Err("unexpected '{' in field name".into());
    }
    if mark == b'!' {
        let (conversion, len) = utf8::first(template).ok_or("end of string while looking for conversion specifier")?;
        field.conversion = Some(conversion).filter(|&conversion| conversion != 0);
        *template = &template[len..];
        mark = template.split_off_first().copied().unwrap_or(b':');
        if !matches!(mark, b':' | b'}') {
            return Err("expected ':' after conversion specifier".into());
        }
    }
    if mark == b':' {
        let mut depth = 1isize;
        let end = template.iter().position(|&byte| {
            depth += isize::from(byte == b'{') - isize::from(byte == b'}');
            depth == 0
        });
        let end = end.ok_or("unmatched '{' in format spec")?;
        (field.spec, *template) = (&template[..end], &template[end + 1..]);
    }
    Ok(field)
}

pub fn unknown_conversion(conversion: u32) -> String {
    format!("Unknown conversion specifier {}", super::spec::shown(conversion))
}

pub enum Key<'a> {
    Position(usize),
    Name(&'a [u8]),
}

pub enum Access<'a> {
    Attribute(&'a [u8]),
    Item(Key<'a>),
}

#[inline]
fn key(text: &[u8]) -> Result<Key<'_>, String> {
    let mut rest = text;
    Ok(eat_number(&mut rest)?.filter(|_| rest.is_empty()).map_or(Key::Name(text), Key::Position))
}

#[inline]
fn eat_word<'a>(name: &mut &'a [u8]) -> &'a [u8] {
    let word;
    (word, *name) = name.split_at(name.iter().take_while(|byte| !matches!(byte, b'.' | b'[')).count());
    word
}

/// Consumes the part of a field name that picks an argument. It is an empty name for automatic numbering.
#[inline]
pub fn argument<'a>(name: &mut &'a [u8]) -> Result<Key<'a>, String> {
    key(eat_word(name))
}

/// Consumes the next `.attribute` or `[item]` of a field name.
#[inline]
pub fn next_access<'a>(name: &mut &'a [u8]) -> Result<Option<Access<'a>>, String> {
    let access = match name.split_off_first() {
        None => return Ok(None),
        Some(b'.') => Access::Attribute(eat_word(name)),
        Some(b'[') => {
            let end = memchr::memchr(b']', name).ok_or("Missing ']' in format string")?;
            let item = key(&name[..end])?;
            *name = &name[end + 1..];
            Access::Item(item)
        }
        Some(_) => return Err("Only '.' or '[' may follow ']' in format field specifier".into()),
    };
    match access {
        Access::Attribute(b"") | Access::Item(Key::Name(b"")) => Err("Empty attribute in format string".into()),
        access => Ok(Some(access)),
    }
}
