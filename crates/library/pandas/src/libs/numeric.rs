//! `pd.to_numeric` of objects, which reads numbers from text too.

use montane_frames::csv::cells::{Integer, Notation};
use montane_numpy::prelude::*;
use montane_numpy::scalar;

use super::LIB;
use crate::column::{Line, each_object};
use crate::scalars::{Sorts, complex_parts, integer, real};

#[derive(Clone, Copy)]
enum Parsed {
    Null,
    /// An empty string, which makes a column one of floats even if it can be masked.
    Blank,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    /// An integer that has more than 64 bits.
    Huge(f64),
    Float(f64),
    Complex(f64, f64),
}

impl Parsed {
    fn of_integer(whole: Option<i128>, rough: f64) -> Self {
        match whole.map(|whole| (i64::try_from(whole), u64::try_from(whole))) {
            Some((Ok(number), _)) => Self::Signed(number),
            Some((_, Ok(number))) => Self::Unsigned(number),
            _ => Self::Huge(rough),
        }
    }

    fn of_text(text: &[u8]) -> Option<Self> {
        let notation = Notation { decimal: b'.', thousands: None };
        let rough = || notation.float(text, &mut Vec::new());
        match notation.integer(text) {
            Some(Integer::Signed(number)) => Some(Self::Signed(number)),
            Some(Integer::Unsigned(number)) => Some(Self::Unsigned(number)),
            Some(Integer::Huge) => rough().map(Self::Huge),
            None => rough().map(Self::Float),
        }
    }

    fn real(self) -> f64 {
        match self {
            Self::Null | Self::Blank => f64::NAN,
            Self::Bool(truth) => f64::from(u8::from(truth)),
            Self::Signed(number) => number as f64,
            Self::Unsigned(number) => number as f64,
            Self::Huge(number) | Self::Float(number) | Self::Complex(number, _) => number,
        }
    }

    fn bits(self) -> i64 {
        match self {
            Self::Bool(truth) => truth.into(),
            Self::Signed(number) => number,
            Self::Unsigned(number) => number as i64,
            _ => 0,
        }
    }
}

struct Reader<'a> {
    na_values: &'a Ref<Set>,
    converts_empty: bool,
    coerces: bool,
}

impl Reader<'_> {
    fn is_listed(&self, vm: &mut Vm, item: &Value) -> PyResult<bool> {
        match if self.na_values.is_empty() { Ok(false) } else { self.na_values.contains(vm, item) } {
            Err(error) if error.is(&exc::TYPE_ERROR) => Ok(false),
            verdict => verdict,
        }
    }

    fn read(&self, vm: &mut Vm, row: usize, item: &Value) -> PyResult<Parsed> {
        Ok(match Sorts::of(item) {
            sort if sort.meets(Sorts::NULL) || self.is_listed(vm, item)? => Parsed::Null,
            Sorts::BOOL => Parsed::Bool(integer(item) == Some(1)),
            Sorts::INT if let Some(number) = item.as_i64() => Parsed::Signed(number),
            Sorts::INT => Parsed::of_integer(integer(item), vm.to_f64(item)?),
            Sorts::FLOAT | Sorts::DECIMAL => Parsed::Float(real(item).map_or_else(|| vm.to_f64(item), Ok)?),
            Sorts::COMPLEX => complex_parts(item).map_or(Parsed::Null, |(re, im)| Parsed::Complex(re, im)),
            _ => self.read_text(vm, row, item)?,
        })
    }

    fn read_text(&self, vm: &mut Vm, row: usize, item: &Value) -> PyResult<Parsed> {
        let text = item.downcast::<Str>().map(|text| text.as_bytes());
        let text = text.or_else(|| item.downcast::<Bytes>().map(|bytes| &bytes[..]));
        let is_empty = match text {
            Some(text) => vm.charge_items(text.len()).map(|()| text.is_empty())?,
            None => item.class().lookup(s!("__len__")).is_some() && vm.len(item)? == 0,
        };
        match text.map(Parsed::of_text) {
            _ if is_empty && (self.converts_empty || self.coerces) => Ok(Parsed::Blank),
            _ if is_empty => Err(value_error!("Empty string encountered")),
            Some(Some(parsed)) if !self.na_values.is_empty() && self.is_listed(vm, &parsed.real().into())? => {
                Ok(Parsed::Null)
            }
            Some(Some(parsed)) => Ok(parsed),
            _ if self.coerces => Ok(Parsed::Null),
            Some(None) => {
                // Not as numpy's subclasses show themselves.
                let class = if item.downcast::<Str>().is_some() { STR.to_value() } else { BYTES.to_value() };
                let shown = vm.call_method(&class, s!("__repr__"), std::slice::from_ref(item))?;
                Err(value_error!("Unable to parse string {} at position {row}", vm.str(&shown)?))
            }
            None => Err(type_error!("Invalid object type at position {row}")),
        }
    }
}

#[derive(Default)]
struct Found {
    null: bool,
    bools: bool,
    integers: bool,
    negative: bool,
    unsigned: bool,
    huge: bool,
    floats: bool,
    complex: bool,
}

impl Found {
    fn add(&mut self, parsed: Parsed) {
        match parsed {
            Parsed::Null => self.null = true,
            Parsed::Blank => (self.null, self.floats) = (true, true),
            Parsed::Bool(_) => self.bools = true,
            Parsed::Signed(number) => (self.integers, self.negative) = (true, self.negative || number < 0),
            Parsed::Unsigned(_) => (self.integers, self.unsigned) = (true, true),
            Parsed::Huge(_) => self.huge = true,
            Parsed::Float(_) => self.floats = true,
            Parsed::Complex(..) => self.complex = true,
        }
    }

    /// The kind of the result, or `None` if the values stay as they are.
    fn kind(&self, coerces: bool, masks: bool) -> Option<Kind> {
        let is_mixed = self.unsigned && self.negative;
        Some(match self {
            _ if !coerces && (is_mixed || self.unsigned && self.null && !masks) => return None,
            Self { complex: true, .. } => Kind::Complex128,
            _ if self.floats || is_mixed || self.null && !masks || self.huge && (coerces || self.null) => Kind::Float64,
            Self { huge: true, .. } => Kind::Object,
            Self { unsigned: true, .. } => Kind::UInt64,
            Self { integers: false, bools: true, .. } => Kind::Bool,
            Self { integers: false, null: true, .. } => Kind::Float64,
            _ => Kind::Int64,
        })
    }
}

fn array_of<T: Element>(items: &[Parsed], convert: impl Fn(Parsed) -> T) -> PyResult<Array> {
    Array::build(&[items.len()], |out: &mut [T]| {
        out.iter_mut().zip(items).for_each(|(place, &item)| *place = convert(item));
        Ok(())
    })
}

#[members(LIB)]
impl Functions {
    fn maybe_convert_numeric(
        vm: &mut Vm,
        values: Line,
        #[named] na_values: &Ref<Set>,
        #[named]
        #[default(true)]
        convert_empty: bool,
        #[named]
        #[default(false)]
        coerce_numeric: bool,
        #[named]
        #[default(false)]
        convert_to_masked_nullable: bool,
    ) -> PyResult<(Array, Option<Array>)> {
        let reader = Reader { na_values, converts_empty: convert_empty, coerces: coerce_numeric };
        let (mut items, mut found) = (Vec::new(), Found::default());
        items.grow(values.len())?;
        each_object(vm, &values, |vm, row, item| {
            reader.read(vm, row, item).inspect(|&parsed| found.add(parsed)).map(|parsed| items.push(parsed))
        })?;
        let imaginary = |item| if let Parsed::Complex(_, im) = item { im } else { 0.0 };
        let array = match found.kind(coerce_numeric, convert_to_masked_nullable) {
            None => return Ok((values.0, None)),
            Some(Kind::Complex128) => array_of(&items, |item| Complex64::new(item.real(), imaginary(item)))?,
            Some(Kind::Float64) => array_of(&items, Parsed::real)?,
            Some(Kind::Bool) => array_of(&items, |item| Bool::from(item.bits() != 0))?,
            Some(Kind::Object) => {
                let whole = Array::zeros(values.shape(), Kind::Object)?;
                each_object(vm, &values, |vm, row, item| {
                    let number = vm.call(&INT.to_value(), std::slice::from_ref(item))?;
                    scalar::set(vm, &whole, whole.offset_of(row), &number)
                })?;
                whole
            }
            Some(kind) => array_of(&items, Parsed::bits)?.reinterpreted(kind)?,
        };
        let is_null = |item| Bool::from(matches!(item, Parsed::Null | Parsed::Blank));
        let is_masked = found.null && convert_to_masked_nullable && !found.complex;
        Ok((array, is_masked.then(|| array_of(&items, is_null)).transpose()?))
    }
}
