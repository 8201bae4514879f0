//! numpy's values as Rust values.

use montane_types::{Kind, MontyObject};

#[test]
fn an_array_is_read_only_as_its_own_type_and_size() {
    let array = MontyObject::array(&[2, 1], &[1.5_f32, -2.0]).pack().to_object().unwrap();
    assert_eq!(array.as_array(), Some((vec![2, 1], vec![1.5_f32, -2.0])));
    assert_eq!(array.as_array::<i32>(), None);
    assert_eq!(MontyObject::array(&[usize::MAX, 3], &[true]).as_array::<bool>(), None);
}

#[test]
fn a_numpy_number_is_a_number_and_a_time_is_not() {
    let scalar = |dtype: &str| MontyObject::Record(Kind::NumpyScalar, vec![dtype.into(), 7.into()]);
    assert_eq!((scalar("<i2").as_int(), scalar("<M8[s]").as_int()), (Some(7), None));
}
