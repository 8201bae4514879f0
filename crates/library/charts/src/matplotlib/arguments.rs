//! matplotlib's paths, transforms and boxes as parameters.

use montane_graphics::geometry::{Affine, Rect, point};
use montane_graphics::path::{Path, Sketch, Snap};
use montane_graphics::raster::Placement;
use montane_vm::prelude::*;

use crate::arrays::Cast;
use crate::{Numbers, each};

/// Declares parameters that the type's `of` converts.
macro_rules! parameters {
    ($($name:ident),*) => {$(
        impl FromValue<'_> for $name {
            fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
                Self::of(vm, value)
            }
        }
    )*};
}

parameters!(Outline, Transform, Bounds);

/// A `Path`, or `None` for an empty one.
pub struct Outline(pub Path);

impl Outline {
    pub fn of(vm: &mut Vm, path: &Value) -> PyResult<Self> {
        if path.is_none() {
            return Ok(Self(Path::default()));
        }
        let (vertices, codes) = (vm.get_attr(path, s!("vertices"))?, vm.get_attr(path, s!("codes"))?);
        let vertices = Cast::<f64>::of(vm, &vertices)?.with_rows("vertices", &[2])?;
        let codes = (!codes.is_none()).then(|| Cast::<u8>::of(vm, &codes)).transpose()?;
        if codes.as_ref().is_some_and(|codes| codes.items.len() != vertices.rows::<2>().len()) {
            return Err(value_error!("Invalid codes array"));
        }
        vm.metered(|budget| Path::new(budget, vertices.rows(), codes.as_ref().map(|codes| &codes.items[..]))).map(Self)
    }

    /// Each of a sequence of paths.
    pub fn all(vm: &mut Vm, paths: &Value) -> PyResult<Vec<Path>> {
        let mut bytes = 0;
        each(vm, paths, |vm, path| {
            let Self(path) = Self::of(vm, path)?;
            bytes += size_of_val(&path.0[..]);
            reserve(bytes).map(|()| path)
        })
    }

    /// Transformed, and without NaNs or curves.
    pub fn plain(self, vm: &mut Vm, transform: &Affine) -> PyResult<Path> {
        vm.metered(|budget| self.0.transformed(transform).plain(budget))
    }
}

/// The threshold by which to simplify a `Path`, if that is wanted, or else if the path itself asks for it.
pub fn simplification(vm: &mut Vm, path: &Value, wanted: Option<bool>) -> PyResult<Option<f64>> {
    let asks = |vm: &mut Vm| vm.get_attr(path, s!("should_simplify")).and_then(|flag| vm.truth(&flag));
    if path.is_none() || !wanted.map_or_else(|| asks(vm), Ok)? {
        return Ok(None);
    }
    let threshold = vm.get_attr(path, s!("simplify_threshold"))?;
    vm.to_f64(&threshold).map(Some)
}

/// An affine transform or its matrix, or `None` for the identity.
pub struct Transform(pub Affine);

impl Transform {
    pub fn of(vm: &mut Vm, transform: &Value) -> PyResult<Self> {
        if transform.is_none() {
            return Ok(Self(Affine::IDENTITY));
        }
        let matrix = Cast::<f64>::of(vm, transform)?;
        match (&matrix.shape[..], matrix.items.first_chunk()) {
            ([3, 3], Some(&rows)) => Ok(Self(Affine(rows))),
            _ => Err(value_error!("Invalid affine transformation matrix")),
        }
    }
}

/// A `Bbox` or its four numbers. `None` is all zero.
pub struct Bounds(pub Rect);

impl Bounds {
    pub fn of(vm: &mut Vm, bounds: &Value) -> PyResult<Self> {
        if bounds.is_none() {
            return Ok(Self(Rect::default()));
        }
        match Cast::<f64>::of(vm, bounds)?.items[..] {
            [x0, y0, x1, y1] => Ok(Self(Rect { min: point(x0, y0), max: point(x1, y1) })),
            _ => Err(value_error!("Invalid bounding box")),
        }
    }

    /// Unless it has no area.
    pub fn proper(&self) -> Option<Rect> {
        Some(self.0).filter(|Rect { min, max }| min.x < max.x && min.y < max.y)
    }
}

pub fn snap(vm: &mut Vm, snap: &Value) -> PyResult<Snap> {
    Ok(match vm.truth(snap)? {
        _ if snap.is_none() => Snap::Auto,
        true => Snap::Always,
        false => Snap::Never,
    })
}

pub fn sketch(vm: &mut Vm, sketch: &Value) -> PyResult<Option<Sketch>> {
    let numbers = (!sketch.is_none()).then(|| Numbers::of(vm, sketch)).transpose()?;
    Ok(numbers.map(|Numbers([scale, length, randomness])| Sketch { scale, length, randomness }))
}

/// The arrays that place the members of a collection.
pub struct Places {
    transforms: Option<Cast<f64>>,
    offsets: Cast<f64>,
    master: Affine,
    offset_transform: Affine,
}

impl Places {
    pub fn new(
        master: Transform,
        transforms: Option<Cast<f64>>,
        offsets: Cast<f64>,
        offset_transform: Transform,
    ) -> PyResult<Self> {
        let transforms = transforms.map(|transforms| transforms.with_rows("transforms", &[3, 3])).transpose()?;
        Ok(Self {
            transforms,
            offsets: offsets.with_rows("offsets", &[2])?,
            master: master.0,
            offset_transform: offset_transform.0,
        })
    }

    pub fn placement(&self) -> Placement<'_> {
        let Self { master, offset_transform, .. } = *self;
        Placement {
            transforms: self.transforms.as_ref().map_or(&[], Cast::rows),
            master,
            offsets: self.offsets.rows(),
            offset_transform,
        }
    }
}
