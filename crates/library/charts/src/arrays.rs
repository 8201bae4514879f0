//! numpy's arrays as the kernels take and give them.

use montane_graphics::geometry::Point;
use montane_graphics::path::{Code, Path};
use montane_numpy::coerce;
use montane_numpy::prelude::*;

/// The items of anything that is like an array, cast to `T`, and its shape.
pub struct Cast<T> {
    pub shape: Shape,
    pub items: Elements<T>,
}

impl<T: Element> Cast<T> {
    pub fn of(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        let array = coerce::array(vm, value, Some(&T::KIND.into()))?;
        Ok(Self { shape: array.shape().into(), items: array.elements(vm)? })
    }

    /// Refuses it unless it is empty, or has the shape `trailing` after its first axis.
    pub fn with_rows(self, name: &str, trailing: &[usize]) -> PyResult<Self> {
        if self.items.is_empty() || self.shape.get(1..) == Some(trailing) {
            return Ok(self);
        }
        if self.shape.len() != trailing.len() + 1 {
            return Err(value_error!("Expected {}-dimensional array, got {}", trailing.len() + 1, self.shape.len()));
        }
        let text = |lengths: &[usize]| lengths.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        Err(value_error!("{name} must have shape (N, {}), got ({})", text(trailing), text(&self.shape)))
    }

    pub fn rows<const N: usize>(&self) -> &[[T; N]] {
        self.items.as_chunks().0
    }
}

impl<T: Element> FromValue<'_> for Cast<T> {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::of(vm, value)
    }
}

/// An array of this shape, whose first items are `items`.
pub fn array_of<T: Element>(shape: &[usize], items: impl IntoIterator<Item = T>) -> PyResult<Value> {
    let fill = |out: &mut [T]| {
        out.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
        Ok(())
    };
    Ok(Array::build(shape, fill)?.into())
}

pub fn points_array(points: &[Point]) -> PyResult<Value> {
    array_of(&[points.len(), 2], points.iter().flat_map(|at| [at.x, at.y]))
}

/// The vertices and the codes of a path, and with `stop` the code that ends one.
pub fn path_arrays(path: &Path, stop: bool) -> PyResult<(Value, Value)> {
    let len = path.0.len() + usize::from(stop);
    let vertices = array_of(&[len, 2], path.0.iter().flat_map(|vertex| [vertex.at.x, vertex.at.y]))?;
    Ok((vertices, array_of(&[len], path.0.iter().map(|vertex| vertex.code as u8))?))
}

/// The codes of a line of `len` points.
pub fn line_codes(len: usize, closed: bool) -> impl Iterator<Item = u8> {
    (0..len).map(move |index| match index {
        0 => Code::Move as u8,
        _ if closed && index == len - 1 => Code::Close as u8,
        _ => Code::Line as u8,
    })
}
