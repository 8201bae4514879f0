//! Reading a `GraphicsContextBase`.

use montane_graphics::geometry::Rect;
use montane_graphics::path::stroke::{Cap, Dashes, Join, Pen};
use montane_graphics::raster::{Clip, Hatch, Rgba, Style, rgba};
use montane_vm::prelude::*;

use super::arguments::{self, Bounds, Outline, Transform};
use crate::{each, unpack};

pub struct Context<'a> {
    pub gc: &'a Value,
    pub dpi: f64,
}

impl Context<'_> {
    pub fn pixels(&self, points: f64) -> f64 {
        points * self.dpi / 72.0
    }

    fn number(&self, vm: &mut Vm, name: &Ref<Str>) -> PyResult<f64> {
        vm.get_attr(self.gc, name).and_then(|number| vm.to_f64(&number))
    }

    fn flag(&self, vm: &mut Vm, name: &Ref<Str>) -> PyResult<bool> {
        vm.get_attr(self.gc, name).and_then(|flag| vm.truth(&flag))
    }

    /// Which of `names` the member of an enumeration has.
    fn choice<T: Copy>(&self, vm: &mut Vm, attribute: &Ref<Str>, names: [(&str, T); 3]) -> PyResult<T> {
        let member = vm.get_attr(self.gc, attribute)?;
        let name = vm.get_attr(&member, s!("_name_"))?;
        let found = names
            .iter()
            .find(|(known, _)| name.downcast::<Str>().is_some_and(|name| name.as_bytes() == known.as_bytes()));
        found.map(|&(_, choice)| choice).ok_or_else(|| value_error!("invalid {attribute} value"))
    }

    pub fn alpha(&self, vm: &mut Vm) -> PyResult<f64> {
        self.number(vm, s!("_alpha"))
    }

    /// `alpha` is for a colour that has none, or with `forced` for any.
    fn colour(vm: &mut Vm, colour: &Value, alpha: f64, forced: bool) -> PyResult<Rgba> {
        match each(vm, colour, |vm, channel| vm.to_f64(channel))?[..] {
            [red, green, blue, own] if !forced => Ok(rgba([red, green, blue, own])),
            [red, green, blue] | [red, green, blue, _] => Ok(rgba([red, green, blue, alpha])),
            _ => Err(value_error!("RGBA value must be 3- or 4-tuple")),
        }
    }

    pub fn foreground(&self, vm: &mut Vm) -> PyResult<Rgba> {
        vm.get_attr(self.gc, s!("_rgb")).and_then(|colour| Self::colour(vm, &colour, 1.0, false))
    }

    pub fn clip_rect(&self, vm: &mut Vm) -> PyResult<Clip> {
        let Bounds(rect) = vm.get_attr(self.gc, s!("_cliprect")).and_then(|rect| Bounds::of(vm, &rect))?;
        Ok(Clip { rect: (rect != Rect::default()).then_some(rect), path: None })
    }

    pub fn clip(&self, vm: &mut Vm) -> PyResult<Clip> {
        let [path, transform] = vm.call_method(self.gc, s!("get_clip_path"), &[]).and_then(|pair| unpack(vm, &pair))?;
        let path = Outline::of(vm, &path)?.0.transformed(&Transform::of(vm, &transform)?.0);
        Ok(Clip { path: (!path.0.is_empty()).then_some(path), ..self.clip_rect(vm)? })
    }

    /// From an offset and lengths, or `None` for no dashes.
    pub fn dashes(&self, vm: &mut Vm, pattern: &Value) -> PyResult<Dashes> {
        let [offset, lengths] = unpack(vm, pattern)?;
        if lengths.is_none() {
            return Ok(Dashes::default());
        }
        let lengths = each(vm, &lengths, |vm, length| Ok(self.pixels(vm.to_f64(length)?)))?;
        // Dashes and gaps change places in each round of a pattern of odd length.
        Ok(Dashes { lengths: lengths.repeat(1 + lengths.len() % 2), offset: self.pixels(vm.to_f64(&offset)?) })
    }

    fn hatch(&self, vm: &mut Vm) -> PyResult<Option<Hatch>> {
        let Outline(path) =
            vm.call_method(self.gc, s!("get_hatch_path"), &[]).and_then(|path| Outline::of(vm, &path))?;
        if path.0.is_empty() {
            return Ok(None);
        }
        let (colour, width) = (
            vm.call_method(self.gc, s!("get_hatch_color"), &[])?,
            vm.call_method(self.gc, s!("get_hatch_linewidth"), &[])?,
        );
        let colour = if colour.is_none() { [0; 4] } else { Self::colour(vm, &colour, 1.0, false)? };
        Ok(Some(Hatch { path, colour, line_width: self.pixels(vm.to_f64(&width)?), size: self.dpi as usize }))
    }

    pub fn style(&self, vm: &mut Vm, face: Option<&Value>) -> PyResult<Style> {
        let (alpha, forced) = (self.alpha(vm)?, self.flag(vm, s!("_forced_alpha"))?);
        let width = self.pixels(self.number(vm, s!("_linewidth"))?);
        let cap = self.choice(
            vm,
            s!("_capstyle"),
            [("butt", Cap::Butt), ("round", Cap::Round), ("projecting", Cap::Square)],
        )?;
        let join = self.choice(
            vm,
            s!("_joinstyle"),
            [("miter", Join::Miter(width)), ("round", Join::Round), ("bevel", Join::Bevel)],
        )?;
        Ok(Style {
            face: face.map(|face| Self::colour(vm, face, alpha, forced)).transpose()?,
            edge: self.foreground(vm)?,
            pen: Pen { width, cap, join },
            dashes: vm.call_method(self.gc, s!("get_dashes"), &[]).and_then(|pattern| self.dashes(vm, &pattern))?,
            antialiased: self.flag(vm, s!("_antialiased"))?,
            snap: vm.call_method(self.gc, s!("get_snap"), &[]).and_then(|snap| arguments::snap(vm, &snap))?,
            sketch: vm
                .call_method(self.gc, s!("get_sketch_params"), &[])
                .and_then(|sketch| arguments::sketch(vm, &sketch))?,
            hatch: self.hatch(vm)?,
        })
    }
}
