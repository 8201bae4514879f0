//! Properties of code points, as Unicode 16 in CPython 3.14 has them. Surrogates are ordinary arguments.

#[rustfmt::skip]
mod tables;

const ALPHA: u16 = 1;
const DECIMAL: u16 = 1 << 1;
const DIGIT: u16 = 1 << 2;
const NUMERIC: u16 = 1 << 3;
const SPACE: u16 = 1 << 4;
const LOWER: u16 = 1 << 5;
const UPPER: u16 = 1 << 6;
const TITLE: u16 = 1 << 7;
const PRINTABLE: u16 = 1 << 8;
const IDENTIFIER_START: u16 = 1 << 9;
const IDENTIFIER_CONTINUE: u16 = 1 << 10;
const CASE_IGNORABLE: u16 = 1 << 11;
const MIRRORED: u16 = 1 << 12;
/// Some case mapping has several code points, so `Record::case` indexes the expansions rather than the deltas.
const EXPANDS: u16 = 1 << 13;

struct Record {
    flags: u16,
    case: u8,
    digit: u8,
    category: u8,
    direction: u8,
    width: u8,
    combining: u8,
}

const fn record(flags: u16, case: u8, digit: u8, category: u8, direction: u8, width: u8, combining: u8) -> Record {
    Record { flags, case, digit, category, direction, width, combining }
}

#[inline]
fn lookup(point: u32) -> &'static Record {
    let point = point.min(crate::utf8::MAX_CODE_POINT) as usize;
    let middle = tables::MIDDLE[usize::from(tables::TOP[point >> 9]) << 5 | point >> 4 & 31];
    &tables::RECORDS[usize::from(tables::LEAVES[usize::from(middle) << 4 | point & 15])]
}

#[inline]
fn has(point: u32, mask: u16) -> bool {
    tables::LATIN1_FLAGS.get(point as usize).copied().unwrap_or_else(|| lookup(point).flags) & mask != 0
}

macro_rules! predicates {
    ($($(#[$doc:meta])* $name:ident = $mask:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(point: u32) -> bool {
            has(point, $mask)
        }
    )*};
}

predicates! {
    is_alpha = ALPHA;
    is_alnum = ALPHA | DECIMAL | DIGIT | NUMERIC;
    is_decimal = DECIMAL;
    is_digit = DIGIT;
    is_numeric = NUMERIC;
    is_space = SPACE;
    is_lower = LOWER;
    is_upper = UPPER;
    /// Titlecase letters such as `ǅ`, which are not uppercase.
    is_title = TITLE;
    is_cased = LOWER | UPPER | TITLE;
    is_case_ignorable = CASE_IGNORABLE;
    is_printable = PRINTABLE;
    /// `XID_Start`, or the underscore.
    is_identifier_start = IDENTIFIER_START;
    is_identifier_continue = IDENTIFIER_CONTINUE;
    is_mirrored = MIRRORED;
}

/// Whether `str.splitlines` breaks at `point`.
#[inline]
pub fn is_line_break(point: u32) -> bool {
    matches!(point, 0x0A..=0x0D | 0x1C..=0x1E | 0x85 | 0x2028 | 0x2029)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Lower,
    Upper,
    Title,
    Fold,
}

/// Gives `emit` the one to three code points of the full case mapping.
#[inline(always)]
pub fn map_case(point: u32, case: Case, mut emit: impl FnMut(u32)) {
    let record = lookup(point);
    if record.flags & EXPANDS == 0 {
        emit(point.wrapping_add_signed(tables::CASE_DELTAS[usize::from(record.case)][case as usize]));
    } else {
        let expansion = tables::CASE_EXPANSIONS[usize::from(record.case)][case as usize];
        for part in expansion.into_iter().take_while(|&part| part != 0) {
            emit(part.into());
        }
    }
}

/// The first code point of the full case mapping, which is what `re` compares.
#[inline]
pub fn simple_case(point: u32, case: Case) -> u32 {
    let mut first = None;
    map_case(point, case, |part| first = first.or(Some(part)));
    first.unwrap_or(point)
}

#[inline]
pub fn decimal_value(point: u32) -> Option<u8> {
    is_decimal(point).then(|| lookup(point).digit)
}

pub fn digit_value(point: u32) -> Option<u8> {
    is_digit(point).then(|| lookup(point).digit)
}

pub fn numeric_value(point: u32) -> Option<f64> {
    digit_value(point).map(f64::from).or_else(|| {
        let at = tables::NUMERIC.binary_search_by_key(&point, |entry| entry.0).ok()?;
        Some(tables::NUMERIC[at].1)
    })
}

#[inline]
pub fn category(point: u32) -> &'static str {
    tables::CATEGORIES[usize::from(lookup(point).category)]
}

pub fn bidirectional(point: u32) -> &'static str {
    tables::DIRECTIONS[usize::from(lookup(point).direction)]
}

pub fn east_asian_width(point: u32) -> &'static str {
    tables::WIDTHS[usize::from(lookup(point).width)]
}

#[inline]
pub fn combining(point: u32) -> u8 {
    const FIRST_COMBINING: u32 = 0x300;
    if point < FIRST_COMBINING { 0 } else { lookup(point).combining }
}

/// The tag (such as `<compat>`, or empty) and the parts of one step of decomposition, except for Hangul syllables.
pub fn decomposition(point: u32) -> Option<(&'static str, &'static [u32])> {
    let at = tables::DECOMPOSITIONS.binary_search_by_key(&point, |entry| entry.0).ok()?;
    let (_, start, len, tag) = tables::DECOMPOSITIONS[at];
    Some((tables::DECOMPOSITION_TAGS[usize::from(tag)], &tables::DECOMPOSITION_PARTS[start.into()..][..len.into()]))
}

/// `str.isidentifier`.
pub fn is_identifier(text: &[u8]) -> bool {
    spells_identifier(&mut crate::utf8::code_points(text))
}

#[inline]
pub fn spells_identifier(points: &mut impl Iterator<Item = u32>) -> bool {
    points.next().is_some_and(is_identifier_start) && points.all(is_identifier_continue)
}
