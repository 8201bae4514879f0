//! `pandas._libs.index`: the classes of the engines, which find labels in an index.

mod engine;
mod label;

use engine::{Engine, Order, Source};
use label::Flavour;
use montane_numpy::prelude::*;

module!(pub INDEX = ModuleDef::new("pandas._libs.index").lazy(&[
    ("_pandas_engines", &["BaseMultiIndexCodesEngine", "ExtensionEngine"]),
]));

class!(ENGINE: Engine = ClassDef::new("pandas._libs.index.IndexEngine").subclassable());

macro_rules! engines {
    ($($class:ident($base:ident) $name:literal),*) => {$(
        class!($class($base): Engine = ClassDef::new(concat!("pandas._libs.index.", $name, "Engine")).subclassable());
    )*};
}

engines!(
    INT64(ENGINE) "Int64", INT32(ENGINE) "Int32", INT16(ENGINE) "Int16", INT8(ENGINE) "Int8", UINT64(ENGINE) "UInt64",
    UINT32(ENGINE) "UInt32", UINT16(ENGINE) "UInt16", UINT8(ENGINE) "UInt8", BOOLS(UINT8) "Bool",
    FLOAT64(ENGINE) "Float64", FLOAT32(ENGINE) "Float32", COMPLEX128(ENGINE) "Complex128", COMPLEX64(ENGINE) "Complex64",
    OBJECTS(ENGINE) "Object", STRINGS(ENGINE) "String", STRING_OBJECTS(OBJECTS) "StringObject",
    DATETIMES(INT64) "Datetime", TIMEDELTAS(DATETIMES) "Timedelta", PERIODS(INT64) "Period",
    MASKED(ENGINE) "MaskedIndex", MASKED_INT64(MASKED) "MaskedInt64", MASKED_INT32(MASKED) "MaskedInt32",
    MASKED_INT16(MASKED) "MaskedInt16", MASKED_INT8(MASKED) "MaskedInt8", MASKED_UINT64(MASKED) "MaskedUInt64",
    MASKED_UINT32(MASKED) "MaskedUInt32", MASKED_UINT16(MASKED) "MaskedUInt16", MASKED_UINT8(MASKED) "MaskedUInt8",
    MASKED_BOOLS(MASKED_UINT8) "MaskedBool", MASKED_FLOAT64(MASKED) "MaskedFloat64",
    MASKED_FLOAT32(MASKED) "MaskedFloat32", MASKED_COMPLEX128(MASKED) "MaskedComplex128",
    MASKED_COMPLEX64(MASKED) "MaskedComplex64"
);

#[members(INDEX)]
impl Constants {
    /// From this length on, a sorted index is searched and gets no hash table.
    #[constant]
    #[name("_SIZE_CUTOFF")]
    fn size_cutoff() -> i64 {
        1_000_000
    }

    /// What is added to the codes of a `MultiIndex`: 0 is for a label that it lacks, and 1 for a missing one.
    #[constant]
    fn multiindex_nulls_shift() -> i64 {
        2
    }
}

/// The data and the mask of a masked array, or any other array and no mask.
fn unmasked(vm: &mut Vm, values: &Value) -> PyResult<(Array, Option<Array>)> {
    let array = |vm: &mut Vm, value: &Value| {
        let array = montane_numpy::coerce::array(vm, value, None)?;
        crate::column::check_dimensions(&array, 1).map(|()| array)
    };
    if values.downcast::<NdArray>().is_none()
        && let Some(mask) = vm.find_attr(values, s!("_mask"))?
    {
        let data = vm.get_attr(values, s!("_data"))?;
        return Ok((array(vm, &data)?, Some(array(vm, &mask)?)));
    }
    Ok((array(vm, values)?, None))
}

#[members(ENGINE)]
impl Methods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Engine>> {
        Ref::with_class(cls, Engine::default())
    }

    fn __init__(vm: &mut Vm, this: &Ref<Engine>, values: &Value, na_value: Given<Value>) -> PyResult<()> {
        let (values, mask) = unmasked(vm, values)?;
        let is_period = this.as_value().is_instance(&PERIODS);
        let flavour = Flavour::of(&values, is_period, na_value.0);
        let cutoff = vm.import_attr("pandas._libs.index", s!("_SIZE_CUTOFF"))?;
        let is_large = values.len() as i64 >= vm.to_i64(&cutoff)?;
        let values = if values.kind().is_time() { values.reinterpreted(Kind::Int64)? } else { values };
        this.reset(Some(Ref::new(Source { values, mask, flavour, is_large })));
        Ok(())
    }

    fn get_loc(vm: &mut Vm, this: &Ref<Engine>, val: &Value) -> PyResult<Value> {
        this.locate(vm, val)?.ok_or_else(|| mapping::missing_key(val))
    }

    fn __contains__(vm: &mut Vm, this: &Ref<Engine>, val: &Value) -> PyResult<bool> {
        vm.hash(val)?;
        if this.source()?.flavour.refuses(val) {
            return Err(PyErr::new(&exc::TYPE_ERROR, val));
        }
        // A subclass may take other labels.
        match vm.call_method(this.as_value(), s!("get_loc"), std::slice::from_ref(val)) {
            Err(error) if error.is(&exc::KEY_ERROR) => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    fn get_indexer(vm: &mut Vm, this: &Ref<Engine>, values: &Value) -> PyResult<Array> {
        let (targets, mask) = unmasked(vm, values)?;
        this.locate_each(vm, &targets, mask.as_ref())
    }

    fn get_indexer_non_unique(vm: &mut Vm, this: &Ref<Engine>, targets: &Value) -> PyResult<(Array, Array)> {
        let (targets, mask) = unmasked(vm, targets)?;
        this.locate_all(vm, &targets, mask.as_ref())
    }

    #[getter]
    #[name("is_unique")]
    fn has_unique_values(vm: &mut Vm, this: &Ref<Engine>) -> PyResult<bool> {
        this.is_unique(vm)
    }

    #[getter]
    fn is_monotonic_increasing(vm: &mut Vm, this: &Ref<Engine>) -> PyResult<bool> {
        Ok(this.order(vm)?.increasing)
    }

    #[getter]
    fn is_monotonic_decreasing(vm: &mut Vm, this: &Ref<Engine>) -> PyResult<bool> {
        Ok(this.order(vm)?.decreasing)
    }

    #[getter]
    fn is_mapping_populated(this: &Ref<Engine>) -> bool {
        this.table.get().is_some()
    }

    #[getter]
    fn over_size_threshold(this: &Ref<Engine>) -> PyResult<bool> {
        Ok(this.source()?.is_large)
    }

    #[getter]
    fn values(this: &Ref<Engine>) -> PyResult<Array> {
        Ok(this.source()?.values.clone())
    }

    #[alias("__sizeof__")]
    fn sizeof(this: &Ref<Engine>, #[named] _deep: Option<&Value>) -> u64 {
        this.table.get().map_or(0, |table| table.nominal_size())
    }

    fn clear_mapping(this: &Ref<Engine>) {
        this.reset(this.source().ok());
    }

    /// Takes over what is known of the index that this one is a slice of, as far as it must still hold.
    fn _update_from_sliced(this: &Ref<Engine>, other: &Ref<Engine>, #[named] reverse: bool) {
        this.unique.set(other.unique.get().filter(|&is_unique| is_unique));
        let order = other.order.get().filter(|order| order.increasing != order.decreasing);
        let is_long = this.source().is_ok_and(|source| source.values.len() > 1);
        let turned = |order: Order| Order { increasing: order.decreasing, decreasing: order.increasing };
        let order = order.filter(|_| is_long && this.unique.get().is_some());
        this.order.set(if reverse { order.map(turned) } else { order });
    }

    fn __reduce__(this: &Ref<Engine>) -> PyResult<(Ref<Type>, (Array,))> {
        Ok((this.as_value().class(), (this.source()?.values.clone(),)))
    }
}
