//! What works on whole images.

use montane_graphics::image::compose::{Source, arithmetic, channel_operation};
use montane_graphics::image::{Image, MISMATCH, Mode, WRONG_MODE};
use montane_vm::prelude::*;

use super::arguments::{Part, Size, ink, mode_named};
use super::{CORE, Core, IMAGING};
use crate::{Numbers, each};

type Derived = PyResult<Ref<Core>>;

fn numbers(vm: &mut Vm, sequence: &Value) -> PyResult<Vec<f64>> {
    each(vm, sequence, |vm, item| vm.to_f64(item))
}

fn target_mode(name: &str) -> PyResult<Mode> {
    Mode::named(name).ok_or_else(|| WRONG_MODE.into())
}

impl Core {
    fn chop(&self, vm: &mut Vm, name: &str, other: &Self, scale: f64, offset: f64) -> Derived {
        let operation = channel_operation(name).ok_or(WRONG_MODE)?;
        let level = |a: u8, b: u8| (operation(a.into(), b.into()) as f32 / scale as f32 + offset as f32) as u8;
        self.derive(vm, |image, budget| image.combine(budget, &other.image(), level))
    }
}

macro_rules! chops {
    ($($method:ident $name:literal),*) => {
        #[members(CORE)]
        impl Chops {
            $(fn $method(vm: &mut Vm, this: &Ref<Core>, other: &Ref<Core>, #[default(1.0)] scale: f64, #[default(0.0)] offset: f64) -> Derived {
                this.chop(vm, $name, other, scale, offset)
            })*
        }
    };
}

chops!(
    chop_lighter "lighter", chop_darker "darker", chop_difference "difference", chop_multiply "multiply",
    chop_screen "screen", chop_add "add", chop_subtract "subtract", chop_add_modulo "add_modulo",
    chop_subtract_modulo "subtract_modulo", chop_and "and", chop_or "or", chop_xor "xor",
    chop_soft_light "soft_light", chop_hard_light "hard_light", chop_overlay "overlay"
);

#[members(CORE)]
impl Colours {
    fn convert(
        vm: &mut Vm,
        this: &Ref<Core>,
        mode: &str,
        #[default(false)] dither: bool,
        palette: Option<&Ref<Core>>,
    ) -> Derived {
        let (mode, palette) = (target_mode(mode)?, palette.map(|core| core.image().palette.clone()));
        this.derive(vm, |image, budget| image.convert(budget, mode, dither, palette.as_ref()))
    }

    fn convert_transparent(vm: &mut Vm, this: &Ref<Core>, mode: &str, key: &Value) -> Derived {
        let (mode, key) = (target_mode(mode)?, ink(vm, this.mode(), key)?);
        this.derive(vm, |image, budget| image.convert_keyed(budget, mode, key))
    }

    fn convert_matrix(vm: &mut Vm, this: &Ref<Core>, mode: &str, matrix: &Value) -> Derived {
        let (mode, matrix) = (target_mode(mode)?, each(vm, matrix, |vm, term| Ok(vm.to_f64(term)? as f32))?);
        this.derive(vm, |image, budget| image.convert_by_matrix(budget, mode, matrix.as_chunks().0))
    }

    /// Every method gives the same palette.
    fn quantize(vm: &mut Vm, this: &Ref<Core>, #[default(256)] colours: i32, #[rest] _method: &[Value]) -> Derived {
        this.derive(vm, |image, budget| image.quantize(budget, colours as usize))
    }

    fn point(vm: &mut Vm, this: &Ref<Core>, table: &Value, mode: Option<&str>) -> Derived {
        let (table, mode) = (numbers(vm, table)?, mode.map_or(Ok(this.mode()), mode_named)?);
        this.derive(vm, |image, budget| image.look_up(budget, mode, &table))
    }

    fn point_transform(vm: &mut Vm, this: &Ref<Core>, scale: f64, offset: f64) -> Derived {
        let mode = this.mode();
        this.derive(vm, |image, budget| image.map(budget, mode, |ink, _| mode.ink(mode.number(ink) * scale + offset)))
    }

    fn chop_invert(vm: &mut Vm, this: &Ref<Core>) -> Derived {
        this.derive(vm, |image, budget| image.map(budget, image.mode(), |ink, _| ink.map(|level| !level)))
    }

    fn setalpha(vm: &mut Vm, this: &Ref<Core>) -> PyResult<()> {
        this.change(vm, |image, budget| image.convert(budget, Mode::Rgba, false, None).map(|opaque| *image = opaque))
    }

    fn getband(vm: &mut Vm, this: &Ref<Core>, band: i32) -> Derived {
        this.derive(vm, |image, budget| image.band(budget, band as usize))
    }

    fn split(vm: &mut Vm, this: &Ref<Core>) -> PyResult<Ref<Tuple>> {
        let bands = (0..this.mode().bands()).map(|band| this.derive(vm, |image, budget| image.band(budget, band)));
        bands.collect::<PyResult<Vec<_>>>().and_then(Tuple::from_items)
    }

    fn putband(vm: &mut Vm, this: &Ref<Core>, source: &Ref<Core>, band: i32) -> PyResult<()> {
        let source = this.apart(vm, source)?;
        this.change(vm, |image, budget| image.put_band(budget, band as usize, Source::Image(&source.image())))
    }

    fn fillband(vm: &mut Vm, this: &Ref<Core>, band: i32, level: i32) -> PyResult<()> {
        this.change(vm, |image, budget| {
            image.put_band(budget, band as usize, Source::Colour([level.clamp(0, 255) as u8; 4]))
        })
    }

    fn paste(vm: &mut Vm, this: &Ref<Core>, source: &Value, place: Part, mask: Option<&Ref<Core>>) -> PyResult<()> {
        let mask = mask.map(|mask| this.apart(vm, mask)).transpose()?;
        let pasted = source.downcast::<Core>().map(|source| this.apart(vm, source)).transpose()?;
        let colour = if pasted.is_some() { [0; 4] } else { ink(vm, this.mode(), source)? };
        let [pasted, mask] = [&pasted, &mask].map(|core| core.as_ref().map(|core| core.image()));
        let source = pasted.as_deref().map_or(Source::Colour(colour), Source::Image);
        this.change(vm, |image, budget| image.paste(budget, source, place.0, mask.as_deref()))
    }
}

#[members(CORE)]
impl Shapes {
    fn copy(vm: &mut Vm, this: &Ref<Core>) -> Derived {
        this.derive(vm, Image::copy)
    }

    fn crop(vm: &mut Vm, this: &Ref<Core>, part: Part) -> Derived {
        this.derive(vm, |image, budget| image.crop(budget, part.0))
    }

    fn transpose(vm: &mut Vm, this: &Ref<Core>, method: i32) -> Derived {
        this.derive(vm, |image, budget| image.transpose(budget, method as usize))
    }

    /// With its edges repeated for `margin` pixels.
    fn expand(vm: &mut Vm, this: &Ref<Core>, margin: i32) -> Derived {
        let (margin, (width, height)) =
            (usize::from(u16::try_from(margin).map_err(|_| value_error!("bad kernel size"))?), this.image().size());
        let size = (width + 2 * margin, height + 2 * margin);
        this.derive(vm, |image, budget| {
            image.gather(budget, size, |x, y| (x.saturating_sub(margin), y.saturating_sub(margin)))
        })
    }

    fn offset(vm: &mut Vm, this: &Ref<Core>, right: i32, down: i32) -> Derived {
        let size @ (width, height) = this.image().size();
        let back = |at: usize, by: i32, len: usize| (at as i64 - i64::from(by)).rem_euclid(len as i64) as usize;
        this.derive(vm, |image, budget| {
            image.gather(budget, size, |x, y| (back(x, right, width), back(y, down, height)))
        })
    }

    fn resize(
        vm: &mut Vm,
        this: &Ref<Core>,
        size: Size,
        #[default(0)] filter: i64,
        edges: Option<Numbers<4>>,
    ) -> Derived {
        let (width, height) = this.image().size();
        let edges = edges.map_or([0.0, 0.0, width as f64, height as f64], |edges| edges.0).map(|edge| edge as f32);
        this.derive(vm, |image, budget| image.resize(budget, (size.0, size.1), filter, edges))
    }

    fn reduce(vm: &mut Vm, this: &Ref<Core>, factors: Size, part: Part) -> Derived {
        this.derive(vm, |image, budget| image.reduce(budget, (factors.0, factors.1), part.0))
    }

    #[allow(clippy::too_many_arguments)]
    fn transform(
        vm: &mut Vm,
        this: &Ref<Core>,
        place: Part,
        source: &Ref<Core>,
        method: i64,
        terms: &Value,
        filter: i64,
        fill: bool,
    ) -> PyResult<()> {
        let (source, terms) = (this.apart(vm, source)?, numbers(vm, terms)?);
        if terms.len() != if method == 0 { 6 } else { 8 } {
            return Err(value_error!("wrong number of matrix entries"));
        }
        this.change(vm, |image, budget| {
            image.transform(budget, (&source.image(), filter), place.0, (method, &terms), !fill)
        })
    }
}

#[members(CORE)]
impl Filters {
    fn filter(vm: &mut Vm, this: &Ref<Core>, _size: &Value, divisor: f64, offset: f64, kernel: &Value) -> Derived {
        let kernel = each(vm, kernel, |vm, weight| Ok(vm.to_f64(weight)? as f32 / divisor as f32))?;
        this.derive(vm, |image, budget| image.convolve(budget, &kernel, offset as f32))
    }

    fn rankfilter(vm: &mut Vm, this: &Ref<Core>, size: i32, rank: i32) -> Derived {
        this.derive(vm, |image, budget| image.rank_filter(budget, size as usize, rank as usize))
    }

    fn modefilter(vm: &mut Vm, this: &Ref<Core>, size: i32) -> Derived {
        this.derive(vm, |image, budget| image.mode_filter(budget, size.max(0) as usize))
    }

    fn box_blur(vm: &mut Vm, this: &Ref<Core>, radii: Numbers<2>) -> Derived {
        this.derive(vm, |image, budget| image.box_blur(budget, radii.0.map(|radius| radius as f32), 1))
    }

    fn gaussian_blur(vm: &mut Vm, this: &Ref<Core>, radii: Numbers<2>) -> Derived {
        this.derive(vm, |image, budget| image.gaussian_blur(budget, radii.0.map(|radius| radius as f32)))
    }

    fn unsharp_mask(vm: &mut Vm, this: &Ref<Core>, radius: f64, percent: i32, threshold: i32) -> Derived {
        let sharpen = |level: u8, blurred: u8| match i64::from(level) - i64::from(blurred) {
            detail if detail.abs() > threshold.into() => {
                (i64::from(level) + detail * i64::from(percent) / 100).clamp(0, 255) as u8
            }
            _ => level,
        };
        this.derive(vm, |image, budget| {
            let blurred = image.gaussian_blur(budget, [radius as f32; 2])?;
            image.combine(budget, &blurred, sharpen)
        })
    }
}

#[members(IMAGING)]
impl Functions {
    fn alpha_composite(vm: &mut Vm, bottom: &Ref<Core>, top: &Ref<Core>) -> Derived {
        bottom.derive(vm, |image, budget| image.under(budget, &top.image()))
    }

    fn blend(vm: &mut Vm, first: &Ref<Core>, second: &Ref<Core>, alpha: f64) -> Derived {
        if first.mode().is_indexed() || first.mode() == Mode::Bilevel {
            return Err(WRONG_MODE.into());
        }
        if first.image().size() != second.image().size() {
            return Err(MISMATCH.into());
        }
        let level = |a: u8, b: u8| (f32::from(a) + alpha as f32 * (f32::from(b) - f32::from(a))) as u8;
        first.derive(vm, |image, budget| image.combine(budget, &second.image(), level))
    }

    /// Sets each pixel of `out` from those of two images, by one of the operations of `ImageMath`.
    fn calculate(vm: &mut Vm, name: &str, out: &Ref<Core>, first: &Ref<Core>, second: &Ref<Core>) -> PyResult<()> {
        let (from, to) = (first.mode(), out.mode());
        let operation = arithmetic(name, from).ok_or(WRONG_MODE)?;
        // Integers wrap round.
        let wrapped = |number: f64| if to == Mode::Integer { f64::from(number as i64 as i32) } else { number };
        let result = first.read(vm, |image, budget| {
            let second = second.image();
            image.map(budget, to, |ink, index| {
                to.ink(wrapped(operation(from.number(ink), from.number(second.get(index)))))
            })
        })?;
        out.change(vm, |image, _| {
            *image = result;
            Ok(())
        })
    }
}
