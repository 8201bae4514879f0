//! Meshes, for contourpy and `matplotlib.tri`. Points have the shape (N, 2), and cells and their neighbours (N, 4).

use montane_graphics::mesh::{self, Contour, Field, Mesh};
use montane_vm::prelude::*;

use crate::arrays::{Cast, array_of, line_codes};

module!(MESH = ModuleDef::new("_charts_mesh"));

/// A list of points and a list of codes, with an array in each for a contour and its holes.
fn contour_arrays(vm: &mut Vm, contours: &[Contour]) -> PyResult<(Vec<Value>, Vec<Value>)> {
    let arrays = |group: &[Contour]| {
        let len = group.iter().map(|contour| contour.points.len()).sum();
        vm.charge(10 + len)?;
        let points = array_of(&[len, 2], group.iter().flat_map(|contour| &contour.points).flat_map(|at| [at.x, at.y]))?;
        Ok((
            points,
            array_of(&[len], group.iter().flat_map(|contour| line_codes(contour.points.len(), contour.closed)))?,
        ))
    };
    contours.chunk_by(|_, next| next.is_hole).map(arrays).collect()
}

#[members(MESH)]
impl Functions {
    fn triangulate(vm: &mut Vm, points: Cast<f64>) -> PyResult<Value> {
        let triangles = vm.metered(|budget| mesh::triangulate(budget, points.rows()))?;
        array_of(&[triangles.len(), 3], triangles.into_flattened())
    }

    fn neighbours(vm: &mut Vm, points: Cast<f64>, cells: Cast<i32>) -> PyResult<Value> {
        let neighbours = vm.metered(|budget| Mesh::new(budget, points.rows(), cells.rows())?.neighbours(budget))?;
        array_of(&[neighbours.len(), 4], neighbours.into_flattened())
    }

    fn locate(vm: &mut Vm, points: Cast<f64>, cells: Cast<i32>, wanted: Cast<f64>) -> PyResult<Value> {
        let found =
            vm.metered(|budget| Mesh::new(budget, points.rows(), cells.rows())?.locate(budget, wanted.rows()))?;
        array_of(&[found.len()], found)
    }

    fn lines(
        vm: &mut Vm,
        points: Cast<f64>,
        cells: Cast<i32>,
        heights: Cast<f64>,
        level: f64,
    ) -> PyResult<(Vec<Value>, Vec<Value>)> {
        let lines = vm.metered(|budget| {
            Field::new(Mesh::new(budget, points.rows(), cells.rows())?, &heights.items)?.lines(budget, level)
        })?;
        contour_arrays(vm, &lines)
    }

    fn band(
        vm: &mut Vm,
        points: Cast<f64>,
        cells: Cast<i32>,
        heights: Cast<f64>,
        neighbours: Cast<i32>,
        lower: f64,
        upper: f64,
    ) -> PyResult<(Vec<Value>, Vec<Value>)> {
        let edges = vm.metered(|budget| {
            Field::new(Mesh::new(budget, points.rows(), cells.rows())?, &heights.items)?.band(
                budget,
                neighbours.rows(),
                [lower, upper],
            )
        })?;
        contour_arrays(vm, &edges)
    }
}
