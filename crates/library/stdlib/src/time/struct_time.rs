//! `struct_time`

use montane_time::Tm;
use montane_vm::prelude::*;

use crate::datetime::Field;

class!(pub STRUCT_TIME(TUPLE): Tuple = ClassDef::new("time.struct_time").members(2).sequence().doc("A time broken into its fields."));

const FIELDS: [&str; 9] =
    ["tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday", "tm_isdst"];
/// The attributes that are not items, in the order of their members.
const EXTRA_FIELDS: [&str; 2] = ["tm_zone", "tm_gmtoff"];

pub(crate) struct StructTime {
    pub tm: Tm,
    pub zone: Option<Ref<Str>>,
    /// In seconds.
    pub offset: Option<i64>,
}

fn instance(items: &[Value], extra: [Value; 2]) -> PyResult<Value> {
    let instance = Value::from(Tuple::with_class(&STRUCT_TIME, items)?);
    extra.into_iter().enumerate().for_each(|(index, value)| drop(instance.set_member(index, Some(value))));
    Ok(instance)
}

impl StructTime {
    pub(crate) fn zoneless(tm: Tm) -> Self {
        Self { tm, zone: None, offset: None }
    }

    pub(crate) fn into_value(self) -> PyResult<Value> {
        instance(&self.tm.fields().map(Value::int), [self.zone.into(), self.offset.into()])
    }

    /// Reads the argument of `function`, which may be any tuple of nine ints.
    pub(super) fn read(vm: &mut Vm, value: &Value, function: &str) -> PyResult<Self> {
        let items = value.downcast::<Tuple>().ok_or_else(|| type_error!("Tuple or struct_time argument required"))?;
        let items: &[Value; 9] =
            items[..].try_into().map_err(|_| type_error!("{function}(): illegal time tuple argument"))?;
        let mut fields = [0; 9];
        for (field, item) in fields.iter_mut().zip(items) {
            *field = Field::of(vm, item)?;
        }
        let [year, month, day, hour, minute, second, weekday, year_day, is_dst] = fields;
        if year < i64::from(i32::MIN) + 1900 {
            return Err(overflow_error!("year out of range"));
        }
        let extra =
            |index| value.has_class(&STRUCT_TIME).then(|| value.member(index)).flatten().filter(|it| !it.is_none());
        let offset = extra(1).map(|offset| Field::of(vm, &offset)).transpose()?;
        let tm = Tm { year, month, day, hour, minute, second, weekday, year_day, is_dst };
        Ok(Self { tm, zone: extra(0).and_then(|zone| zone.into_ref().ok()), offset })
    }
}

/// `Class(name=item, …)`
pub(crate) fn named_repr(vm: &mut Vm, tuple: &Ref<Tuple>, names: &[&str]) -> PyResult<String> {
    let shown = names.iter().zip(tuple.iter()).map(|(name, item)| Ok(format!("{name}={}", vm.repr(item)?)));
    Ok(format!("{}({})", tuple.as_value().type_name(), shown.collect::<PyResult<Vec<_>>>()?.join(", ")))
}

macro_rules! fields {
    ($($name:ident $index:literal),*) => {
        #[members(STRUCT_TIME)]
        impl Fields {
            $(
                #[getter]
                fn $name(this: &Ref<Tuple>) -> Option<Value> {
                    this.get($index).cloned()
                }
            )*
        }
    };
}

fields!(tm_year 0, tm_mon 1, tm_mday 2, tm_hour 3, tm_min 4, tm_sec 5, tm_wday 6, tm_yday 7, tm_isdst 8);

#[members(STRUCT_TIME)]
impl StructTimeMethods {
    fn __new__(_cls: &Ref<Type>, #[named] sequence: Items, #[named] dict: Option<&Ref<Dict>>) -> PyResult<Value> {
        let (items, count) = (&sequence.0, sequence.0.len());
        if !(9..=11).contains(&count) {
            let bound = if count < 9 { "least 9" } else { "most 11" };
            return Err(type_error!("time.struct_time() takes an at {bound}-sequence ({count}-sequence given)"));
        }
        let extra =
            |index: usize| items.get(9 + index).cloned().or_else(|| dict?.get_name(&Str::new(EXTRA_FIELDS[index])));
        instance(&items[..9], [extra(0).into(), extra(1).into()])
    }

    #[getter]
    fn tm_zone(this: &Value) -> Option<Value> {
        this.member(0)
    }

    #[getter]
    fn tm_gmtoff(this: &Value) -> Option<Value> {
        this.member(1)
    }

    #[constant]
    fn n_sequence_fields() -> usize {
        FIELDS.len()
    }

    #[constant]
    fn n_fields() -> usize {
        FIELDS.len() + EXTRA_FIELDS.len()
    }

    #[constant]
    fn n_unnamed_fields() -> usize {
        0
    }

    #[constant]
    fn __match_args__() -> PyResult<Ref<Tuple>> {
        Tuple::from_items(FIELDS)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Tuple>) -> PyResult<String> {
        named_repr(vm, this, &FIELDS)
    }

    fn __reduce__(this: &Ref<Tuple>) -> PyResult<(&'static Class, Ref<Tuple>)> {
        let extra = Dict::empty();
        for (index, name) in EXTRA_FIELDS.into_iter().enumerate() {
            extra.set_name(&Str::new(name), this.as_value().member(index))?;
        }
        Ok((&STRUCT_TIME, tuple![Tuple::from_slice(this)?, extra]))
    }

    fn __replace__(this: &Ref<Tuple>, #[kwargs] changes: Keywords<'_>) -> PyResult<Value> {
        let mut all: Vec<_> =
            this.iter().cloned().chain((0..2).map(|index| this.as_value().member(index).into())).collect();
        all.resize(11, Value::none());
        for (name, value) in changes.iter() {
            let index = FIELDS.iter().chain(&EXTRA_FIELDS).position(|field| **name == **field);
            all[index.ok_or_else(|| type_error!("got unexpected field name(s): ['{name}']"))?] = value.clone();
        }
        instance(&all[..9], [all[9].clone(), all[10].clone()])
    }
}
