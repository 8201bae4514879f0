//! `matplotlib._path`

#![allow(clippy::too_many_arguments, reason = "the signatures are matplotlib's")]

use montane_graphics::geometry::{Affine, Point, Rect, point};
use montane_graphics::path::stroke::{Cap, Join, Pen};
use montane_graphics::path::{Cleaning, Path, Syntax};
use montane_num::Budget;
use montane_vm::prelude::*;

use super::arguments::{self, Bounds, Outline, Places, Transform, simplification};
use crate::arrays::{Cast, array_of, path_arrays, points_array};
use crate::unpack;

module!(PATH = ModuleDef::new("matplotlib._path"));

/// What counts as inside a path that is `radius` wider, or with `is_filled` false, as within `radius` of its line.
fn region(budget: &mut dyn Budget, path: Path, radius: f64, is_filled: bool) -> montane_num::Result<Path> {
    if path.0.len() < 3 && is_filled {
        return Ok(Path::default());
    }
    let path = path.plain(budget)?;
    match is_filled {
        true if radius == 0.0 => Ok(path),
        true => path.inflated(budget, radius / 2.0),
        false => path.stroked(budget, &Pen { width: 2.0 * radius, cap: Cap::Butt, join: Join::CutMiter(4.0) }),
    }
}

fn polygon_arrays(polygons: &[Vec<Point>]) -> PyResult<Vec<Value>> {
    polygons.iter().map(|polygon| points_array(polygon)).collect()
}

#[members(PATH)]
impl Functions {
    fn affine_transform(vm: &mut Vm, points: Cast<f64>, trans: Transform) -> PyResult<Value> {
        let points = match points.shape[..] {
            [2] => points,
            [_] => return Err(runtime_error!("Invalid vertices array.")),
            [_, _] => points.with_rows("vertices", &[2])?,
            _ => return Err(value_error!("vertices must be 1D or 2D, not{}D", points.shape.len())),
        };
        vm.charge_items(points.items.len())?;
        let moved = points.rows().iter().map(|&at| trans.0.apply(at.into()));
        array_of(&points.shape, moved.flat_map(|at| [at.x, at.y]))
    }

    fn point_in_path(vm: &mut Vm, x: f64, y: f64, radius: f64, path: Outline, trans: Transform) -> PyResult<bool> {
        vm.metered(|budget| region(budget, path.0.transformed(&trans.0), radius, true)?.contains(budget, point(x, y)))
    }

    fn points_in_path(vm: &mut Vm, points: Cast<f64>, radius: f64, path: Outline, trans: Transform) -> PyResult<Value> {
        let points = points.with_rows("points", &[2])?;
        let inside: Vec<bool> = vm.metered(|budget| {
            let region = region(budget, path.0.transformed(&trans.0), radius, true)?;
            points.rows().iter().map(|&at| region.contains(budget, at.into())).collect()
        })?;
        array_of(&[inside.len()], inside.into_iter().map(f64::from))
    }

    fn point_in_path_collection(
        vm: &mut Vm,
        x: f64,
        y: f64,
        radius: f64,
        master_transform: Transform,
        paths: &Value,
        transforms: Cast<f64>,
        offsets: Cast<f64>,
        offset_trans: Transform,
        filled: bool,
    ) -> PyResult<Value> {
        let (paths, places) =
            (Outline::all(vm, paths)?, Places::new(master_transform, Some(transforms), offsets, offset_trans)?);
        let mut found = Vec::new();
        for (index, path) in (0..places.placement().count(paths.len())).zip(paths.iter().cycle()) {
            let path = path.clone().transformed(&places.placement().transform(index));
            if vm.metered(|budget| region(budget, path, radius, filled)?.contains(budget, point(x, y)))? {
                found.add(index as i32)?;
            }
        }
        array_of(&[found.len()], found)
    }

    /// The bounds, and the least positive coordinates.
    fn get_path_collection_extents(
        vm: &mut Vm,
        master_transform: Transform,
        paths: &Value,
        transforms: Cast<f64>,
        offsets: Cast<f64>,
        offset_transform: Transform,
    ) -> PyResult<(Value, Value)> {
        let (paths, places) =
            (Outline::all(vm, paths)?, Places::new(master_transform, Some(transforms), offsets, offset_transform)?);
        let (mut bounds, mut positive, mut placement) = (Rect::NOTHING, Rect::NOTHING, places.placement());
        // Unlike in drawing, the members' own transforms replace the master.
        if !placement.transforms.is_empty() {
            placement.master = Affine::IDENTITY;
        }
        let or_nan = |coordinate: f64| if coordinate > 0.0 { coordinate } else { f64::NAN };
        for (index, path) in (0..placement.count(paths.len())).zip(paths.iter().cycle()) {
            vm.charge(1 + path.0.len())?;
            let transform = placement.transform(index);
            for at in path.points().map(|at| transform.apply(at)).filter(|at| at.is_finite()) {
                (bounds, positive) = (bounds.including(at), positive.including(point(or_nan(at.x), or_nan(at.y))));
            }
        }
        Ok((points_array(&[bounds.min, bounds.max])?, array_of(&[2], [positive.min.x, positive.min.y])?))
    }

    fn path_in_path(
        vm: &mut Vm,
        path_a: Outline,
        trans_a: Transform,
        path_b: Outline,
        trans_b: Transform,
    ) -> PyResult<bool> {
        let (outer, inner) = (path_a.plain(vm, &trans_a.0)?, path_b.plain(vm, &trans_b.0)?);
        vm.metered(|budget| outer.contains_path(budget, &inner))
    }

    fn path_intersects_path(
        vm: &mut Vm,
        path1: Outline,
        path2: Outline,
        #[named]
        #[default(false)]
        filled: bool,
    ) -> PyResult<bool> {
        let (a, b) = (path1.plain(vm, &Affine::IDENTITY)?, path2.plain(vm, &Affine::IDENTITY)?);
        vm.metered(|budget| {
            Ok(a.crosses(budget, &b)? || filled && (a.contains_path(budget, &b)? || b.contains_path(budget, &a)?))
        })
    }

    fn path_intersects_rectangle(
        vm: &mut Vm,
        path: Outline,
        x1: f64,
        y1: f64,
        x2: f64,
        y2: f64,
        #[named]
        #[default(false)]
        filled: bool,
    ) -> PyResult<bool> {
        let (path, rect) = (path.plain(vm, &Affine::IDENTITY)?, Rect::around([point(x1, y1), point(x2, y2)]));
        Ok(path.touches(rect) || filled && vm.metered(|budget| path.contains(budget, rect.min.halfway(rect.max)))?)
    }

    fn count_bboxes_overlapping_bbox(vm: &mut Vm, bbox: Bounds, bboxes: Cast<f64>) -> PyResult<usize> {
        let bboxes = bboxes.with_rows("bbox array", &[2, 2])?;
        vm.charge_items(bboxes.items.len())?;
        let rects = bboxes.rows().iter().map(|&[x0, y0, x1, y1]| Rect::around([point(x0, y0), point(x1, y1)]));
        Ok(rects.filter(|rect| rect.overlaps(&bbox.0.ordered())).count())
    }

    fn clip_path_to_rect(vm: &mut Vm, path: Outline, rect: Bounds, inside: bool) -> PyResult<Vec<Value>> {
        let Rect { min, max } = rect.0.ordered();
        let rect = if inside { Rect { min, max } } else { Rect { min: max, max: min } };
        polygon_arrays(&vm.metered(|budget| path.0.flattened(budget)?.polygons_within(budget, rect))?)
    }

    fn convert_path_to_polygons(
        vm: &mut Vm,
        path: &Value,
        trans: Transform,
        #[named]
        #[default(0.0)]
        width: f64,
        #[named]
        #[default(0.0)]
        height: f64,
        #[named]
        #[default(false)]
        closed_only: bool,
    ) -> PyResult<Vec<Value>> {
        let clip = (width != 0.0 && height != 0.0).then(|| Rect { min: Point::default(), max: point(width, height) });
        let cleaning = Cleaning { clip, simplify: simplification(vm, path, None)?, ..Cleaning::default() };
        let path = Outline::of(vm, path)?.0.transformed(&trans.0);
        polygon_arrays(&vm.metered(|budget| path.cleaned(budget, &cleaning)?.polygons(budget, closed_only))?)
    }

    fn cleanup_path(
        vm: &mut Vm,
        path: &Value,
        trans: Transform,
        remove_nans: bool,
        clip_rect: Bounds,
        snap_mode: &Value,
        stroke_width: f64,
        simplify: Option<bool>,
        return_curves: bool,
        sketch: &Value,
    ) -> PyResult<(Value, Value)> {
        let cleaning = Cleaning {
            keep_nans: !remove_nans,
            clip: clip_rect.proper(),
            snap: arguments::snap(vm, snap_mode)?,
            stroke_width,
            simplify: simplification(vm, path, simplify)?,
            keep_curves: return_curves,
            sketch: arguments::sketch(vm, sketch)?,
        };
        let path = Outline::of(vm, path)?.0.transformed(&trans.0);
        path_arrays(&vm.metered(|budget| path.cleaned(budget, &cleaning))?, true)
    }

    fn convert_to_string(
        vm: &mut Vm,
        path: &Value,
        trans: Transform,
        clip_rect: Bounds,
        simplify: Option<bool>,
        sketch: &Value,
        precision: i64,
        codes: &Value,
        postfix: bool,
    ) -> PyResult<Ref<Bytes>> {
        let (simplify, sketch) = (simplification(vm, path, simplify)?, arguments::sketch(vm, sketch)?);
        let cleaning =
            Cleaning { clip: clip_rect.proper(), simplify, keep_curves: true, sketch, ..Cleaning::default() };
        let (path, codes) = (Outline::of(vm, path)?.0.transformed(&trans.0), unpack::<5>(vm, codes)?);
        let mut syntax = Syntax { operators: [b""; 5], operator_last: postfix, decimals: precision.clamp(0, 30) as u8 };
        for (operator, code) in syntax.operators.iter_mut().zip(&codes) {
            *operator = montane_numpy::arguments::option_text("code", code)?;
        }
        Bytes::new(&vm.metered(|budget| path.cleaned(budget, &cleaning)?.to_text(budget, &syntax))?)
    }

    fn is_sorted_and_has_non_nan(vm: &mut Vm, array: Cast<f64>) -> PyResult<bool> {
        if array.shape.len() != 1 {
            return Err(value_error!("array must be 1D"));
        }
        vm.charge_items(array.items.len())?;
        let numbers = array.items.iter().filter(|number| !number.is_nan());
        Ok(numbers.clone().next().is_some() && numbers.is_sorted())
    }
}
