//! The pixels of a figure, and the drawing methods of `RendererAgg`.

#![allow(clippy::too_many_arguments, reason = "the signatures are matplotlib's")]

use std::cell::RefCell;

use montane_graphics::geometry::Point;
use montane_graphics::path::Path;
use montane_graphics::raster::{self, Clip, Collection, Painter, Scratch};
use montane_vm::prelude::*;

use super::arguments::{Outline, Places, Transform, simplification};
use super::context::Context;
use crate::arrays::Cast;
use crate::each;

#[derive(State)]
#[state(name = "charts.Canvas")]
pub struct Canvas {
    pixels: Ref<ByteArray>,
    width: usize,
    height: usize,
    dpi: f64,
    #[state(skip)]
    scratch: RefCell<Option<(Scratch, Charge)>>,
}

class!(CANVAS: Canvas = ClassDef::new("_charts_canvas.Canvas").subclassable());

impl Canvas {
    fn context<'a>(&self, gc: &'a Value) -> Context<'a> {
        Context { gc, dpi: self.dpi }
    }

    fn paint(
        &self,
        vm: &mut Vm,
        clip: Clip,
        draw: impl FnOnce(&mut Painter) -> montane_num::Result<()>,
    ) -> PyResult<()> {
        let (mut scratch, charge) = self.scratch.take().unwrap_or_else(|| (Scratch::default(), Charge::new(0)));
        self.pixels.modify(|bytes| {
            let canvas = raster::Canvas::new(bytes, self.width, self.height)
                .ok_or_else(|| value_error!("the canvas was resized"))?;
            vm.metered(|budget| draw(&mut Painter::new(budget, canvas, &mut scratch, clip)?))
        })??;
        charge.resize(scratch.size());
        self.scratch.replace(Some((scratch, charge)));
        Ok(())
    }

    fn erase(&self, vm: &mut Vm) -> PyResult<()> {
        vm.charge_bytes(self.pixels.len())?;
        self.pixels.modify(|bytes| bytes.as_chunks_mut().0.fill([255, 255, 255, 0]))
    }
}

#[members(CANVAS)]
impl Methods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] width: i64,
        #[named] height: i64,
        #[named] dpi: f64,
    ) -> PyResult<Ref<Canvas>> {
        if width.max(height) >= 1 << 23 {
            return Err(value_error!(
                "Image size of {width}x{height} pixels is too large. It must be less than 2^23 in each direction."
            ));
        }
        if width.min(height) < 0 {
            return Err(type_error!("the width and the height cannot be negative"));
        }
        if dpi <= 0.0 {
            return Err(value_error!("dpi must be positive"));
        }
        let size = usize::try_from(4 * width * height).unwrap_or(usize::MAX);

        let (pixels, width, height) = (ByteArray::from_vec(HeapVec::zeroed(size)?), width as usize, height as usize);
        let canvas = Canvas { pixels, width, height, dpi, scratch: RefCell::default() };
        canvas.erase(vm)?;
        Ref::with_class(cls, canvas)
    }

    fn __buffer__(this: &Ref<Canvas>, _flags: i64) -> PyResult<Ref<MemoryView>> {
        let (shape, strides) = (vec![this.height, this.width, 4], vec![(this.width as i64).saturating_mul(4), 4, 1]);
        let memory = this.pixels.clone().into();
        MemoryView::strided(
            this.as_value(),
            Strided { memory, format: s!("B").clone(), item_size: 1, offset: 0, shape, strides, readonly: false },
        )
    }

    fn clear(vm: &mut Vm, this: &Ref<Canvas>) -> PyResult<()> {
        this.erase(vm)
    }

    fn draw_path(
        vm: &mut Vm,
        this: &Ref<Canvas>,
        gc: &Value,
        path: &Value,
        trans: Transform,
        #[named] face: Option<&Value>,
    ) -> PyResult<()> {
        let (style, clip) = (this.context(gc).style(vm, face)?, this.context(gc).clip(vm)?);
        let (simplify, Outline(path)) = (simplification(vm, path, None)?, Outline::of(vm, path)?);
        this.paint(vm, clip, |painter| painter.path(path, &trans.0, &style, simplify))
    }

    fn draw_markers(
        vm: &mut Vm,
        this: &Ref<Canvas>,
        gc: &Value,
        marker_path: Outline,
        marker_path_trans: Transform,
        path: Outline,
        trans: Transform,
        #[named] face: Option<&Value>,
    ) -> PyResult<()> {
        let (style, clip) = (this.context(gc).style(vm, face)?, this.context(gc).clip(vm)?);
        let (marker, places) = (marker_path.0.transformed(&marker_path_trans.0), path.0.transformed(&trans.0));
        this.paint(vm, clip, |painter| painter.markers(marker, &places, &style))
    }

    /// `y` is that of the bottom of the image, from the top of the canvas.
    fn draw_text_image(
        vm: &mut Vm,
        this: &Ref<Canvas>,
        image: Cast<u8>,
        x: f64,
        y: f64,
        angle: f64,
        gc: &Value,
    ) -> PyResult<()> {
        let [height, width] = image.shape[..] else { return Err(value_error!("image must be 2-dimensional")) };
        if angle != 0.0 {
            return Err(error!(exc::NOT_IMPLEMENTED_ERROR, "an image of text cannot be rotated: use draw_text"));
        }
        let (colour, clip) = (this.context(gc).foreground(vm)?, this.context(gc).clip_rect(vm)?);
        this.paint(vm, clip, |painter| {
            painter.stencil(&image.items, width, x as i64, (y - height as f64) as i64, colour)
        })
    }

    fn draw_image(vm: &mut Vm, this: &Ref<Canvas>, gc: &Value, x: f64, y: f64, image: Cast<u8>) -> PyResult<()> {
        let [_, width, 4] = image.shape[..] else { return Err(value_error!("image must have shape (M, N, 4)")) };
        // The context's alpha is in the pixels already.
        let clip = this.context(gc).clip(vm)?;
        this.paint(vm, clip, |painter| painter.image(image.rows(), width, x.round() as i64, y.round() as i64))
    }

    fn draw_path_collection(
        vm: &mut Vm,
        this: &Ref<Canvas>,
        gc: &Value,
        master_transform: Transform,
        paths: &Value,
        transforms: Cast<f64>,
        offsets: Cast<f64>,
        offset_trans: Transform,
        facecolors: Cast<f64>,
        edgecolors: Cast<f64>,
        linewidths: Cast<f64>,
        dashes: &Value,
        antialiaseds: Cast<u8>,
        _urls: &Value,
        _offset_position: &Value,
        #[keyword] hatchcolors: Option<Cast<f64>>,
    ) -> PyResult<()> {
        let (context, paths) = (this.context(gc), Outline::all(vm, paths)?);
        let places = Places::new(master_transform, Some(transforms), offsets, offset_trans)?;
        let (faces, edges) = (facecolors.with_rows("colors", &[4])?, edgecolors.with_rows("colors", &[4])?);
        let hatches = hatchcolors.map(|colours| colours.with_rows("colors", &[4])).transpose()?;
        let looks = Collection {
            faces: faces.rows(),
            edges: edges.rows(),
            hatches: hatches.as_ref().map_or(&[], Cast::rows),
            line_widths: &linewidths.items.iter().map(|&width| context.pixels(width)).collect::<Vec<_>>(),
            dashes: &each(vm, dashes, |vm, pattern| context.dashes(vm, pattern))?,
            antialiased: &antialiaseds.items,
        };
        let (style, clip) = (context.style(vm, None)?, context.clip(vm)?);
        this.paint(vm, clip, |painter| {
            painter.collection(paths.len(), &|index| paths[index].clone(), &places.placement(), &looks, style)
        })
    }

    fn draw_quad_mesh(
        vm: &mut Vm,
        this: &Ref<Canvas>,
        gc: &Value,
        master_transform: Transform,
        _mesh_width: &Value,
        _mesh_height: &Value,
        coordinates: Cast<f64>,
        offsets: Cast<f64>,
        offset_trans: Transform,
        facecolors: Cast<f64>,
        antialiased: bool,
        edgecolors: Cast<f64>,
    ) -> PyResult<()> {
        let [rows @ (1..), columns @ (1..), 2] = coordinates.shape[..] else {
            return Err(value_error!("coordinates must have shape (M, N, 2)"));
        };
        let places = Places::new(master_transform, None, offsets, offset_trans)?;
        let (faces, edges) = (facecolors.with_rows("colors", &[4])?, edgecolors.with_rows("colors", &[4])?);
        let looks = Collection {
            faces: faces.rows(),
            edges: edges.rows(),
            hatches: &[],
            line_widths: &[],
            dashes: &[],
            antialiased: &[antialiased.into()],
        };
        let quad = |index: usize| {
            let first = index + index / (columns - 1);
            Path::line(
                [first, first + columns, first + columns + 1, first + 1, first]
                    .map(|corner| coordinates.rows()[corner].into()),
            )
        };
        let (style, clip) = (this.context(gc).style(vm, None)?, this.context(gc).clip(vm)?);
        this.paint(vm, clip, |painter| {
            painter.collection((rows - 1) * (columns - 1), &quad, &places.placement(), &looks, style)
        })
    }

    fn draw_gouraud_triangles(
        vm: &mut Vm,
        this: &Ref<Canvas>,
        gc: &Value,
        points: Cast<f64>,
        colors: Cast<f64>,
        trans: Transform,
    ) -> PyResult<()> {
        let (points, colours) = (points.with_rows("points", &[3, 2])?, colors.with_rows("colors", &[3, 4])?);
        let (points, colours) = (points.rows::<2>().as_chunks::<3>().0, colours.rows::<4>().as_chunks::<3>().0);
        if points.len() != colours.len() {
            let counts = format!("{} points and {} colors", points.len(), colours.len());
            return Err(value_error!("points and colors arrays must be the same length, got {counts}"));
        }
        let clip = this.context(gc).clip(vm)?;
        this.paint(vm, clip, |painter| {
            let placed = points.iter().map(|corners| corners.map(|at| trans.0.apply(Point::from(at))));
            placed.zip(colours).try_for_each(|(corners, colours)| painter.shaded_triangle(corners, colours))
        })
    }
}
