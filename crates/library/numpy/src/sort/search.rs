//! `searchsorted`

use montane_arrays::sort::{Count, Sortable, bisect, search_numbers};

use super::keys::{Key, precedes};
use crate::arguments::{self, option_text};
use crate::prelude::*;
use crate::{cast, coerce, select};

/// How many searches are made between two looks at the limits.
const PIECE: usize = 1 << 12;

fn search<T: Sortable>(vm: &mut Vm, sorted: &[T], keys: &[T], is_after: bool, places: &mut [i64]) -> PyResult<()> {
    keys.chunks(PIECE).zip(places.chunks_mut(PIECE)).try_for_each(|(keys, places)| {
        vm.charge(4 * keys.len()).map(|()| search_numbers(sorted, keys, is_after, places))
    })
}

fn search_by_comparing(
    vm: &mut Vm,
    [sorted, wanted]: [&Array; 2],
    sorter: Option<&[i64]>,
    is_after: bool,
    places: &mut [i64],
) -> PyResult<()> {
    let (mut items, mut keys, len) = (Vec::new(), Vec::new(), sorted.len());
    Key::gather(vm, sorted, 1, false, &mut items)?;
    Key::gather(vm, wanted, wanted.ndim(), false, &mut keys)?;
    for (key, place) in places.iter_mut().enumerate() {
        vm.charge(1)?;
        *place = bisect(len, |at| {
            let at = sorter.map_or(at, |sorter| sorter[at] as usize);
            match is_after {
                _ if at >= len => Err(value_error!("Sorter index out of range.")),
                true => precedes(vm, &keys, key, &items, at).map(|is_before| !is_before),
                false => precedes(vm, &items, at, &keys, key),
            }
        })? as i64;
    }
    Ok(())
}

/// The dtype in which two arrays are compared.
fn common_dtype(vm: &mut Vm, a: &DType, b: &DType) -> PyResult<DType> {
    match cast::promote(vm, a, b) {
        Err(error) if error.is(&exc::TYPE_ERROR) => Ok(Kind::Object.into()),
        outcome => outcome,
    }
}

/// Where each of `keys` would go in `sorted`, which has one dimension: before its equals, or after them. `sorter` is as
/// long as `sorted`.
pub fn search_sorted(
    vm: &mut Vm,
    sorted: Array,
    keys: Array,
    is_after: bool,
    sorter: Option<&[i64]>,
) -> PyResult<Array> {
    let dtype = common_dtype(vm, sorted.dtype(), keys.dtype())?;
    let (sorted, keys) = (sorted.into_dtype(vm, &dtype)?, keys.into_dtype(vm, &dtype)?);
    // A few searches are not worth a copy.
    let is_few = keys.len() < sorted.len() / 64;
    if let Some(sorter) = sorter.filter(|all| !is_few && all.iter().all(|&at| (at as usize) < sorted.len())) {
        let sorted = select::take(vm, &sorted, &Array::from_slice(sorter)?, 0)?;
        return search_sorted(vm, sorted, keys, is_after, None);
    }
    Array::build(keys.shape(), |places| match dtype.kind() {
        _ if sorter.is_some() || !sorted.is_contiguous() && is_few => {
            search_by_comparing(vm, [&sorted, &keys], sorter, is_after, places)
        }
        Kind::Datetime | Kind::Timedelta => {
            let (sorted, keys) = (sorted.raw::<Count>(vm)?, keys.raw::<Count>(vm)?);
            search(vm, &sorted, &keys, is_after, places)
        }
        kind => with_element!(kind, reals, T => {
            let (sorted, keys) = (sorted.elements::<T>(vm)?, keys.elements::<T>(vm)?);
            search(vm, &sorted, &keys, is_after, places)
        }, _ => search_by_comparing(vm, [&sorted, &keys], None, is_after, places)),
    })
}

fn sorter_for(vm: &mut Vm, sorter: &Value, len: usize) -> PyResult<Elements<i64>> {
    match coerce::array(vm, sorter, None)? {
        sorter if sorter.ndim() != 1 => Err(type_error!("could not parse sorter argument")),
        sorter if !sorter.kind().is_integer() => Err(type_error!("sorter must only contain integers")),
        sorter if sorter.len() != len => Err(value_error!("sorter.size must equal a.size")),
        sorter => sorter.elements(vm),
    }
}

#[members(NDARRAY)]
impl Searching {
    fn searchsorted(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] v: Array,
        #[named] side: Given<&Value>,
        #[named] sorter: Option<&Value>,
    ) -> PyResult<Value> {
        let is_after = match side.0.map(|side| option_text("search side", side)).transpose()? {
            None | Some(b"left") => false,
            Some(b"right") => true,
            Some(side) => {
                let side = String::from_utf8_lossy(side);
                return Err(value_error!("search side must be 'left' or 'right' (got '{side}')"));
            }
        };
        let sorted = arguments::flat(this.get())?;
        let sorter = sorter.map(|sorter| sorter_for(vm, sorter, sorted.len())).transpose()?;
        search_sorted(vm, sorted, v, is_after, sorter.as_deref())?.or_scalar(vm)
    }
}
