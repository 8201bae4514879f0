//! pillow's sizes, boxes and colours.

use montane_graphics::geometry::Window;
use montane_graphics::image::{Ink, Mode};
use montane_vm::prelude::*;

use crate::unpack;

fn integers<const N: usize>(vm: &mut Vm, sequence: &Value) -> PyResult<[i64; N]> {
    let mut integers = [0; N];
    for (integer, item) in integers.iter_mut().zip(&unpack::<N>(vm, sequence)?) {
        *integer = vm.to_i64(item)?;
    }
    Ok(integers)
}

/// A width and a height. A negative one is zero.
pub struct Size(pub usize, pub usize);

impl FromValue<'_> for Size {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        let [width, height] = integers(vm, value)?.map(|side| i32::try_from(side.max(0)));
        let (Ok(width), Ok(height)) = (width, height) else {
            return Err(overflow_error!("signed integer is greater than maximum"));
        };
        Ok(Self(width as usize, height as usize))
    }
}

/// A left, a top, a right and a bottom.
pub struct Part(pub Window);

impl FromValue<'_> for Part {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        integers(vm, value).map(|[left, top, right, bottom]| Self(Window::new(left, top, right, bottom)))
    }
}

pub fn mode_named(name: &str) -> PyResult<Mode> {
    Mode::named(name).ok_or_else(|| value_error!("unrecognized image mode"))
}

/// The pixel that a number or a tuple stands for.
pub fn ink(vm: &mut Vm, mode: Mode, colour: &Value) -> PyResult<Ink> {
    let (colour, channels) = match colour.downcast::<Tuple>().map(|items| &items[..]) {
        Some([only]) => (only, None),
        channels => (colour, channels),
    };
    if mode == Mode::Float {
        return Ok(mode.ink(vm.to_f64(colour)?));
    }
    let mut ink = [255; 4];
    match (channels, mode.bands()) {
        (None, bands) if vm.has_index(colour) => {
            let number = vm.to_i64(colour)?;
            return Ok(match mode {
                Mode::ShortBig => mode.ink((number as u16).into()),
                _ if bands == 1 && !mode.is_wide() => mode.ink(number as f64),
                _ => (number as u32).to_le_bytes(),
            });
        }
        (_, 1) => return Err(type_error!("color must be int or single-element tuple")),
        (None, _) => return Err(type_error!("color must be int or tuple")),
        (Some(channels @ [_, _]), 2) | (Some(channels @ ([_, _, _] | [_, _, _, _])), 3..) => {
            for (level, channel) in ink.iter_mut().zip(channels) {
                *level = vm.to_i64(channel)?.clamp(0, 255) as u8;
            }
        }
        (_, 2) => return Err(type_error!("color must be int, or tuple of one or two elements")),
        _ => return Err(type_error!("color must be int, or tuple of one, three or four elements")),
    }
    Ok(ink)
}

pub fn number_value(mode: Mode, number: f64) -> Value {
    if mode == Mode::Float { number.into() } else { (number as i64).into() }
}

/// A pixel as a number or a tuple.
#[inline]
pub fn pixel_value(mode: Mode, ink @ [a, b, c, _]: Ink) -> Value {
    match mode.bands() {
        1 => number_value(mode, mode.number(ink)),
        2 => (a, b).into(),
        3 => (a, b, c).into(),
        _ => tuple![a, b, c, ink[3]].into(),
    }
}

pub fn window_value(Window { left, top, right, bottom }: Window) -> Value {
    tuple![left, top, right, bottom].into()
}
