//! pillow's `ImagingDraw`. An ink is the bytes of a pixel as one integer.

#![allow(clippy::too_many_arguments, reason = "the signatures are pillow's")]

use montane_graphics::geometry::{Point, Window, point};
use montane_graphics::image::compose::Source;
use montane_graphics::image::draw::{Brush, Part};
use montane_vm::prelude::*;

use super::Core;
use super::arguments::ink;
use crate::Numbers;

#[derive(State)]
#[state(name = "charts.Draw")]
pub struct Draw {
    core: Ref<Core>,
    blends: bool,
}

class!(DRAW: Draw = ClassDef::new("_charts_imaging.ImagingDraw"));

/// A sequence of pairs, or of x and y in turn.
struct Points(Vec<Point>);

impl FromValue<'_> for Points {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        let mut coordinates = Vec::new();
        for item in vm.collect(value)?.iter() {
            vm.charge(2)?;
            if item.downcast::<Tuple>().is_some() || item.downcast::<List>().is_some() {
                let pair =
                    Numbers::<2>::of(vm, item).map_err(|error| if vm.is_aborting() { error } else { wrong_type() })?;
                coordinates.add_all(&pair.0)?;
            } else if vm.is_real_number(item) {
                coordinates.add(vm.to_f64(item)?)?;
            } else {
                return Err(wrong_type());
            }
        }
        match coordinates.as_chunks() {
            (pairs, []) => Ok(Self(pairs.iter().map(|&[x, y]| point(x, y)).collect())),
            _ => Err(value_error!("wrong number of coordinates")),
        }
    }
}

fn wrong_type() -> PyErr {
    value_error!("incorrect coordinate type")
}

impl Points {
    fn corners(&self) -> PyResult<[Point; 2]> {
        match self.0[..] {
            [first, second] if second.x < first.x => Err(value_error!("x1 must be greater than or equal to x0")),
            [first, second] if second.y < first.y => Err(value_error!("y1 must be greater than or equal to y0")),
            [first, second] => Ok([first, second]),
            _ => Err(type_error!("coordinate list must contain exactly 2 coordinates")),
        }
    }
}

impl Draw {
    fn paint(
        &self,
        vm: &mut Vm,
        ink: i32,
        mask: Option<&Ref<Core>>,
        draw: impl FnOnce(&mut Brush) -> montane_num::Result<()>,
    ) -> PyResult<()> {
        let mask = mask.map(|mask| self.core.apart(vm, mask)).transpose()?;
        let (mask, ink, blends) = (mask.as_ref().map(|mask| mask.image()), ink.to_le_bytes(), self.blends);
        self.core.change(vm, |image, budget| draw(&mut Brush { budget, image, ink, blends, mask: mask.as_deref() }))
    }

    fn ellipse(&self, vm: &mut Vm, corners: &Points, ink: i32, width: Option<i64>, part: Part) -> PyResult<()> {
        let corners = corners.corners()?;
        self.paint(vm, ink, None, |brush| brush.ellipse(corners, width, part))
    }
}

/// The width of the border, unless the shape is filled.
fn border(fill: bool, width: i32) -> Option<i64> {
    (!fill).then_some(width.max(1).into())
}

#[members(DRAW)]
impl Methods {
    fn __new__(_cls: &Ref<Type>, core: &Ref<Core>, #[default(false)] blends: bool) -> Ref<Draw> {
        Ref::new(Draw { core: core.clone(), blends })
    }

    fn draw_ink(vm: &mut Vm, this: &Ref<Draw>, colour: &Value) -> PyResult<i32> {
        // pillow asks for white in this way.
        if colour.as_small_int() == Some(-1) && !this.core.mode().is_wide() {
            return Ok(-1);
        }
        ink(vm, this.core.mode(), colour).map(i32::from_le_bytes)
    }

    fn draw_points(vm: &mut Vm, this: &Ref<Draw>, points: Points, ink: i32) -> PyResult<()> {
        this.paint(vm, ink, None, |brush| points.0.iter().try_for_each(|&at| brush.point(at)))
    }

    fn draw_lines(vm: &mut Vm, this: &Ref<Draw>, points: Points, ink: i32, #[default(1)] width: i32) -> PyResult<()> {
        this.paint(vm, ink, None, |brush| brush.lines(&points.0, width.into(), false))
    }

    #[alias("draw_outline")]
    fn draw_polygon(
        vm: &mut Vm,
        this: &Ref<Draw>,
        points: Points,
        ink: i32,
        fill: bool,
        #[default(1)] width: i32,
        mask: Option<&Ref<Core>>,
    ) -> PyResult<()> {
        if points.0.len() < 2 {
            return Err(type_error!("coordinate list must contain at least 2 coordinates"));
        }
        this.paint(vm, ink, mask, |brush| {
            if fill { brush.polygon(&points.0) } else { brush.lines(&points.0, width.into(), true) }
        })
    }

    fn draw_rectangle(
        vm: &mut Vm,
        this: &Ref<Draw>,
        corners: Points,
        ink: i32,
        fill: bool,
        #[default(1)] width: i32,
    ) -> PyResult<()> {
        let corners = corners.corners()?;
        this.paint(vm, ink, None, |brush| brush.rectangle(corners, border(fill, width)))
    }

    fn draw_ellipse(
        vm: &mut Vm,
        this: &Ref<Draw>,
        corners: Points,
        ink: i32,
        fill: bool,
        #[default(1)] width: i32,
    ) -> PyResult<()> {
        this.ellipse(vm, &corners, ink, border(fill, width), Part::Whole)
    }

    fn draw_arc(
        vm: &mut Vm,
        this: &Ref<Draw>,
        corners: Points,
        start: f64,
        end: f64,
        ink: i32,
        #[default(1)] width: i32,
    ) -> PyResult<()> {
        this.ellipse(vm, &corners, ink, border(false, width), Part::Arc(start, end))
    }

    fn draw_chord(
        vm: &mut Vm,
        this: &Ref<Draw>,
        corners: Points,
        start: f64,
        end: f64,
        ink: i32,
        fill: bool,
        #[default(1)] width: i32,
    ) -> PyResult<()> {
        this.ellipse(vm, &corners, ink, border(fill, width), Part::Chord(start, end))
    }

    fn draw_pieslice(
        vm: &mut Vm,
        this: &Ref<Draw>,
        corners: Points,
        start: f64,
        end: f64,
        ink: i32,
        fill: bool,
        #[default(1)] width: i32,
    ) -> PyResult<()> {
        this.ellipse(vm, &corners, ink, border(fill, width), Part::Slice(start, end))
    }

    fn draw_bitmap(vm: &mut Vm, this: &Ref<Draw>, place: Points, bitmap: &Ref<Core>, ink: i32) -> PyResult<()> {
        let [at] = place.0[..] else { return Err(type_error!("coordinate list must contain exactly 1 coordinate")) };
        let bitmap = this.core.apart(vm, bitmap)?;
        let (mask, colour) = (bitmap.image(), Source::Colour(ink.to_le_bytes()));
        let place = Window::at(
            (at.x as i64).clamp(-1 << 29, 1 << 29),
            (at.y as i64).clamp(-1 << 29, 1 << 29),
            mask.size().0,
            mask.size().1,
        );
        this.core.change(vm, |image, budget| image.paste(budget, colour, place, Some(&mask)))
    }
}
