//! Correlation, skewness and kurtosis.

use montane_frames::moments::{Comoments, Moments};
use montane_frames::pace;
use montane_numpy::prelude::*;

use super::ALGOS;
use crate::column::{check_dimensions, optional_flags};

#[members(ALGOS)]
impl Functions {
    fn nancorr(
        vm: &mut Vm,
        mat: Array,
        #[named]
        #[default(false)]
        cov: bool,
        #[named] minp: Option<f64>,
    ) -> PyResult<Array> {
        check_dimensions(&mat, 2)?;
        let (items, rows, columns) = (mat.transposed().elements::<f64>(vm)?, mat.shape()[0], mat.shape()[1]);
        let column = |index: usize| &items[index * rows..][..rows];
        Array::build(&[columns, columns], |out: &mut [f64]| {
            for (x, y) in (0..columns).flat_map(|x| (0..=x).map(move |y| (x, y))) {
                vm.charge(1)?;
                let moments = vm.metered(|budget| Comoments::of(budget, column(x), column(y)))?;
                let result = if cov { moments.covariance() } else { moments.correlation() };
                out[x * columns + y] = if moments.count < minp.unwrap_or(1.0) { f64::NAN } else { result };
                out[y * columns + x] = out[x * columns + y];
            }
            Ok(())
        })
    }

    /// The skewness or the kurtosis of each row.
    fn row_moments(
        vm: &mut Vm,
        values: Array,
        mask: Option<Array>,
        skipna: bool,
        is_kurtosis: bool,
    ) -> PyResult<Array> {
        check_dimensions(&values, 2)?;
        let (items, mask, len) = (values.elements::<f64>(vm)?, optional_flags(vm, mask.as_ref())?, values.shape()[1]);
        pace::same_length(items.len(), mask.as_ref().map_or(items.len(), |mask| mask.len()))?;
        Array::build(&values.shape()[..1], |out: &mut [f64]| {
            for (row, place) in out.iter_mut().enumerate() {
                let mut moments = Moments::default();
                let add = |column: usize| match (items[row * len + column], &mask) {
                    (_, Some(mask)) if mask[row * len + column] != 0 && !skipna => moments.add(f64::NAN),
                    (_, Some(mask)) if mask[row * len + column] != 0 => {}
                    (item, None) if item.is_nan() && skipna => {}
                    (item, _) => moments.add(item),
                };
                vm.charge(1).and_then(|()| vm.metered(|budget| pace::each(budget, len, add)))?;
                *place = if is_kurtosis { moments.kurtosis() } else { moments.skewness() };
            }
            Ok(())
        })
    }
}
