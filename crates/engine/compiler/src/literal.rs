//! The values of literals, where the parser's are not Python's.

use dashu_int::UBig;
use montane_bytecode::{Const, Conversion};
use ruff_python_ast::{self as ast, ConversionFlag, Expr, Number, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::error::{Res, syntax_error};

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;
const MAX_DECIMAL_DIGITS: usize = 4300;

/// The text of adjacent string literals, in which a surrogate is three bytes.
pub fn string(literal: &ast::ExprStringLiteral, text: &str) -> Vec<u8> {
    let mut out = Vec::with_capacity(literal.value.len());
    literal.value.iter().for_each(|part| push_part(&mut out, part, text));
    out
}

pub fn push_part(out: &mut Vec<u8>, part: &ast::StringLiteral, text: &str) {
    push_text(out, &part.value, part.range, part.flags.prefix().is_raw(), text);
}

/// Appends the `value` that the parser read from `range`, with the surrogates that it replaced.
pub fn push_text(out: &mut Vec<u8>, value: &str, range: TextRange, raw: bool, text: &str) {
    if raw || value.is_ascii() {
        return out.extend_from_slice(value.as_bytes());
    }
    let mut written = &text[range];
    for (index, piece) in value.split(REPLACEMENT).enumerate() {
        if index > 0 {
            let point = next_replaced(&mut written).unwrap_or(REPLACEMENT.into());
            out.extend([0xE0 | (point >> 12) as u8, 0x80 | (point >> 6) as u8 & 0x3F, 0x80 | point as u8 & 0x3F]);
        }
        out.extend_from_slice(piece.as_bytes());
    }
}

/// Advances past the next thing that the parser reads as U+FFFD, and gives its code point.
fn next_replaced(written: &mut &str) -> Option<u32> {
    loop {
        let mut chars = written[written.find(['\\', REPLACEMENT])?..].chars();
        let escape = if chars.next()? == '\\' { chars.next()? } else { REPLACEMENT };
        *written = chars.as_str();
        let hex = |digits| u32::from_str_radix(written.get(..digits)?, 16).ok();
        let name = "{REPLACEMENT CHARACTER}";
        let point = match escape {
            'u' => hex(4),
            'U' => hex(8),
            'N' if written.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name)) => Some(0xFFFD),
            other => Some(other.into()),
        };
        if let Some(0xD800..=0xDFFF | 0xFFFD) = point {
            return point;
        }
    }
}

/// The value of a number, or the message of its `SyntaxError`.
pub fn number(literal: &Number) -> Result<Const, String> {
    let int = match literal {
        Number::Float(value) => return Ok(Const::Float(*value)),
        Number::Complex { real, imag } => return Ok(Const::Complex(*real, *imag)),
        Number::Int(int) => int,
    };
    if let Some(small) = int.as_i64() {
        return Ok(Const::Int(small));
    }
    let digits = int.to_string().replace('_', "").to_ascii_lowercase();
    if digits.len() > MAX_DECIMAL_DIGITS && !digits.starts_with('0') {
        return Err(format!(
            "Exceeds the limit ({MAX_DECIMAL_DIGITS} digits) for integer string conversion: value has {} digits; use \
             sys.set_int_max_str_digits() to increase the limit - Consider hexadecimal for huge integer literals to \
             avoid decimal conversion limits.",
            digits.len()
        ));
    }
    let (value, _) = UBig::from_str_with_radix_prefix(&digits).map_err(|_| "invalid decimal literal")?;
    Ok(Const::BigInt { negative: false, magnitude: value.to_le_bytes() })
}

/// The docstring of a body, without the indentation that its lines share.
pub(crate) fn docstring(body: &[Stmt], text: &str) -> Option<Box<[u8]>> {
    let Stmt::Expr(first) = body.first()? else { return None };
    let Expr::StringLiteral(literal) = &*first.value else { return None };
    let doc = expand_tabs(string(literal, text));
    let indent = |line: &[u8]| line.iter().take_while(|&&byte| byte == b' ').count();
    let lines = || doc.split_inclusive(|&byte| byte == b'\n');
    let margin = lines().skip(1).filter(|line| line.get(indent(line)) != Some(&b'\n')).map(indent).min().unwrap_or(0);
    let mut out = Vec::with_capacity(doc.len());
    for (index, line) in lines().enumerate() {
        out.extend_from_slice(&line[if index == 0 { indent(line) } else { indent(line).min(margin) }..]);
    }
    Some(out.into())
}

fn expand_tabs(text: Vec<u8>) -> Vec<u8> {
    if !text.contains(&b'\t') {
        return text;
    }
    let (mut out, mut column) = (Vec::new(), 0);
    for byte in text {
        match byte {
            b'\t' => out.resize(out.len() + 8 - column % 8, b' '),
            _ => out.push(byte),
        }
        column = match byte {
            b'\t' | b'\n' | b'\r' => 0,
            0x80..=0xBF => column,
            _ => column + 1,
        };
    }
    out
}

/// The expression of a t-string's field as written, with its parentheses.
pub fn field_expression(field: &ast::InterpolatedElement, text: &str) -> String {
    let end = usize::from(field.expression.end());
    let closing = text[end..].find(['!', ':', '=', '}']).unwrap_or(0);
    without_comments(&text[usize::from(field.start()) + 1..end + closing])
}

/// The conversion of a field, where `{x=}` implies `!r`.
pub fn conversion(field: &ast::InterpolatedElement) -> Option<Conversion> {
    match field.conversion {
        ConversionFlag::Str => Some(Conversion::Str),
        ConversionFlag::Repr => Some(Conversion::Repr),
        ConversionFlag::Ascii => Some(Conversion::Ascii),
        ConversionFlag::None => (field.debug_text.is_some() && field.format_spec.is_none()).then_some(Conversion::Repr),
    }
}

/// Appends what an element of an f-string or t-string shows literally, and gives the field if it is one.
pub fn push_element<'a>(
    out: &mut Vec<u8>,
    element: &'a ast::InterpolatedStringElement,
    raw: bool,
    text: &str,
) -> Option<&'a ast::InterpolatedElement> {
    match element {
        ast::InterpolatedStringElement::Literal(it) => push_text(out, &it.value, it.range, raw, text),
        ast::InterpolatedStringElement::Interpolation(field) => {
            out.extend(field.debug_text.iter().flat_map(|debug| without_comments(debug.as_str()).into_bytes()));
        }
    }
    element.as_interpolation()
}

/// The value of an expression that is one literal.
pub fn constant(expr: &Expr, text: &str) -> Res<Option<Const>> {
    Ok(Some(match expr {
        Expr::NumberLiteral(it) => number(&it.value).or_else(|message| syntax_error(message, it))?,
        Expr::StringLiteral(it) => Const::Str(string(it, text).into()),
        Expr::BytesLiteral(it) => Const::Bytes(it.value.bytes().collect()),
        Expr::BooleanLiteral(it) => Const::Bool(it.value),
        Expr::NoneLiteral(_) => Const::None,
        Expr::EllipsisLiteral(_) => Const::Ellipsis,
        _ => return Ok(None),
    }))
}

pub fn singleton(value: ast::Singleton) -> Const {
    if value == ast::Singleton::None { Const::None } else { Const::Bool(value == ast::Singleton::True) }
}

fn without_comments(mut code: &str) -> String {
    let mut out = String::new();
    while let Some(at) = code.find(['#', '"', '\'']) {
        out.push_str(&code[..at]);
        code = &code[at..];
        if code.starts_with('#') {
            code = &code[code.find('\n').unwrap_or(code.len())..];
            continue;
        }
        let quote = ["\"\"\"", "'''"].into_iter().find(|triple| code.starts_with(triple)).unwrap_or(&code[..1]);
        let mut end = quote.len();
        while let Some(rest @ [first, ..]) = code.as_bytes().get(end..)
            && !rest.starts_with(quote.as_bytes())
        {
            end += 1 + usize::from(*first == b'\\');
        }
        let (literal, rest) = code.split_at_checked(end + quote.len()).unwrap_or((code, ""));
        out.push_str(literal);
        code = rest;
    }
    out + code
}
