//! Numbers as text.

mod floats;

use montane_arrays::printing::{Style, Trim, Width};

use crate::prelude::*;
use crate::scalar::{Number, class_of};

/// The version whose printing `np.set_printoptions(legacy=...)` asks for: 113 for 1.13.
fn legacy(vm: &mut Vm) -> PyResult<i64> {
    let found = vm.state::<PrintOptions>();
    let variable = match found.0.get() {
        Some(variable) => variable,
        None => vm.import_attr("numpy._core.printoptions", s!("format_options"))?,
    };
    found.0.set(Some(variable.clone()));
    let options = vm.call_method(&variable, s!("get"), &[])?;
    let version = vm.get_item(&options, s!("legacy").as_value())?;
    vm.to_i64(&version)
}

/// The context variable that holds the options.
#[derive(Default, State)]
#[state(name = "numpy.PrintOptions")]
struct PrintOptions(Slot<Option<Value>>);

class!(PRINT_OPTIONS: PrintOptions = ClassDef::new("numpy._PrintOptions").hidden());

/// Whether the `repr` of a scalar names its type, as it has since numpy 2.
pub fn shows_types(vm: &mut Vm) -> PyResult<bool> {
    legacy(vm).map(|version| version > 125)
}

fn width_of(kind: Kind) -> Width {
    match kind {
        Kind::Float16 => Width::Half,
        Kind::Float32 | Kind::Complex64 => Width::Single,
        _ => Width::Double,
    }
}

/// `repr(this)`, which is the scalar `number`.
pub fn number_repr(vm: &mut Vm, this: &Value, number: Number) -> PyResult<String> {
    let (version, kind) = (legacy(vm)?, number.kind());
    let text = number.show(vm, version, true)?;
    let bare = text.trim_matches(['(', ')']);
    Ok(match kind {
        _ if version <= 125 => text,
        Kind::Bool => format!("np.{text}_"),
        Kind::LongDouble | Kind::CLongDouble => format!("np.{}('{bare}')", class_of(kind).name()),
        _ if kind.is_integer() && !this.has_class(class_of(kind)) => format!("{}({text})", this.class().name()),
        _ => format!("np.{}({bare})", class_of(kind.canonical()).name()),
    })
}

impl Number {
    /// `str(self)`
    pub fn text(self, vm: &mut Vm) -> PyResult<String> {
        let version = if self.to_i128().is_some() { i64::MAX } else { legacy(vm)? };
        self.show(vm, version, false)
    }

    fn show(self, vm: &mut Vm, version: i64, is_repr: bool) -> PyResult<String> {
        let (re, im, width) = (self.to_f64(), self.imaginary(), width_of(self.kind()));
        let limit = match width {
            Width::Half if version > 202 => 1e3,
            Width::Single if version > 202 => 1e6,
            _ => 1e16,
        };
        let part = |trim, plus_sign, number| Style { trim, plus_sign, ..Style::default() }.either(number, width, limit);
        Ok(match self.to_i128() {
            Some(truth) if self.kind() == Kind::Bool => if truth == 0 { "False" } else { "True" }.to_owned(),
            Some(integer) => integer.to_string(),
            None if version <= 113 => self.show_as_c_does(vm, is_repr)?,
            None if self.kind() == Kind::Float64 => montane_text::float::repr(re),
            None if self.kind().is_float() => part(Trim::ToOneZero, false, re),
            None if re.to_bits() == 0 => part(Trim::ZerosAndPoint, false, im) + "j",
            None => {
                let (re, sign) = (part(Trim::ZerosAndPoint, false, re), if im.is_nan() { "+" } else { "" });
                format!("({re}{sign}{}j)", part(Trim::ZerosAndPoint, true, im))
            }
        })
    }

    /// With a fixed count of digits, as numpy 1.13 did.
    fn show_as_c_does(self, vm: &mut Vm, is_repr: bool) -> PyResult<String> {
        let digits = if width_of(self.kind()) == Width::Double { [12, 17] } else { [6, 8] }[usize::from(is_repr)];
        let mut part = |sign: &str, number: f64| vm.format(&number.into(), &Str::new(&format!("{sign}.{digits}g")));
        let (re, im) = (self.to_f64(), self.imaginary());
        let (real, times) = (part("", re)?.to_string(), if im.is_finite() { "" } else { "*" });
        Ok(match self.kind().is_float() {
            true if real.bytes().all(|letter| letter.is_ascii_digit() || letter == b'-') => real + ".0",
            true => real,
            false if re.to_bits() == 0 => format!("{}{times}j", part("", im)?),
            false => format!("({real}{}{times}j)", part("+", im)?),
        })
    }
}
