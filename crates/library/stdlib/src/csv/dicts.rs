//! `csv.DictReader` and `csv.DictWriter`. As in CPython, all their state is in attributes that a program may change.

use montane_vm::prelude::*;

use super::reader::Reader;
use super::writer::{Writer, start_rows};

#[derive(State)]
struct Attributes;

const fn class_def(name: &'static str, members: u8) -> ClassDef {
    ClassDef::new(name).subclassable().dict().weak().members(members)
}

class!(DICT_READER: Attributes = class_def("csv.DictReader", 6));
class!(DICT_WRITER(OBJECT): Attributes = class_def("csv.DictWriter", 4));

macro_rules! shared_members {
    ($($class:ident $constructor:ident $subscript:ident),*) => {$(
        class_getitem!($class, $subscript);

        #[members($class)]
        impl $constructor {
            fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Attributes>> {
                Ref::with_class(cls, Attributes)
            }
        }
    )*};
}

shared_members!(DICT_READER ReaderConstructor ReaderSubscript, DICT_WRITER WriterConstructor WriterSubscript);

fn member(this: &Value, index: usize) -> Value {
    this.member(index).unwrap_or_default()
}

fn set_members<const N: usize>(this: &Value, values: [(usize, Value); N]) {
    values.into_iter().for_each(|(index, value)| drop(this.set_member(index, Some(value))));
}

/// Names that can be read only once are kept in a list.
fn lasting(vm: &mut Vm, names: &Value) -> PyResult<Value> {
    if names.is_none() || !vm.iter(names)?.is(names) { Ok(names.clone()) } else { vm.collect(names).map(Value::from) }
}

fn as_list(vm: &mut Vm, items: Value) -> PyResult<Ref<List>> {
    items.into_ref().or_else(|other| vm.collect(&other).map(List::from_vec))
}

#[members(DICT_READER)]
impl DictReaderMethods {
    #[member]
    const _FIELDNAMES: usize = 0;
    #[member]
    const RESTKEY: usize = 1;
    #[member]
    const RESTVAL: usize = 2;
    #[member]
    const READER: usize = 3;
    #[member]
    const DIALECT: usize = 4;
    #[member]
    const LINE_NUM: usize = 5;

    #[allow(clippy::too_many_arguments)]
    fn __init__(
        vm: &mut Vm,
        this: &Value,
        #[named] f: &Value,
        #[named] fieldnames: Option<&Value>,
        #[named] restkey: Option<&Value>,
        #[named] restval: Option<&Value>,
        #[named]
        #[default(s!("excel").into())]
        dialect: Value,
        #[kwargs] kwds: Keywords<'_>,
    ) -> PyResult<()> {
        let values = [
            (Self::_FIELDNAMES, lasting(vm, &fieldnames.into())?),
            (Self::RESTKEY, restkey.into()),
            (Self::RESTVAL, restval.into()),
            (Self::READER, Reader::create(vm, f, Some(&dialect), kwds)?.into()),
            (Self::DIALECT, dialect),
            (Self::LINE_NUM, 0.into()),
        ];
        set_members(this, values);
        Ok(())
    }

    #[getter]
    fn fieldnames(vm: &mut Vm, this: &Value) -> Step {
        start_field_names(vm, this)
    }

    #[setter]
    fn set_fieldnames(this: &Value, value: Value) {
        set_members(this, [(Self::_FIELDNAMES, value)]);
    }

    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: Value) -> Step {
        vm.run(ReadDict { this, names: None })
    }
}

fn note_line_number(vm: &mut Vm, this: &Value) -> PyResult<()> {
    let reader = member(this, DictReaderMethods::READER);
    let number = match reader.exact::<Reader>() {
        Some(reader) => reader.line_number.get().into(),
        None => vm.get_attr(&reader, s!("line_num"))?,
    };
    set_members(this, [(DictReaderMethods::LINE_NUM, number)]);
    Ok(())
}

#[inline]
fn start_field_names(vm: &mut Vm, this: &Value) -> Step {
    let names = member(this, DictReaderMethods::_FIELDNAMES);
    if !names.is_none() {
        return Ok(Flow::ready(names));
    }
    let step = vm.start_next(&member(this, DictReaderMethods::READER));
    vm.then(step, Header(this.clone()))
}

#[derive(State)]
struct Header(Value);

resumable!(Header, "csv.header");

impl Sequel for Header {
    fn resume(self, vm: &mut Vm, row: Step) -> Step {
        let names = row?.value();
        set_members(&self.0, [(DictReaderMethods::_FIELDNAMES, names.clone())]);
        note_line_number(vm, &self.0).map(|()| Flow::ready(names))
    }
}

#[derive(State)]
struct ReadDict {
    this: Value,
    names: Option<Value>,
}

resumable!(ReadDict, "csv.read_dict");

impl Routine for ReadDict {
    type Output = Option<Value>;

    #[inline]
    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let this = &self.this;
        if self.names.is_none() {
            self.names = Some(cx.wait(vm, |vm| match this.has_class(&DICT_READER) {
                true => start_field_names(vm, this),
                false => vm.start_get_attr(this, s!("fieldnames")),
            })?);
        }
        while let Some(row) = cx.next(vm, &member(this, DictReaderMethods::READER))? {
            note_line_number(vm, this)?;
            let row = as_list(vm, row)?;
            if !row.is_empty() {
                let names = as_list(vm, self.names.take().unwrap_or_default())?;
                return Ok(Some(pair_up(vm, this, &names, &row)?.into()));
            }
        }
        Ok(None)
    }
}

fn pair_up(vm: &mut Vm, this: &Value, names: &List, row: &List) -> PyResult<Ref<Dict>> {
    let width = names.len();
    vm.charge(width)?;
    let dict = Dict::from_table(Table::with_capacity(width)?);
    for (index, name) in (0..width).map_while(|index| names.get(index)).enumerate() {
        let value = row.get(index).unwrap_or_else(|| member(this, DictReaderMethods::RESTVAL));
        dict.set(vm, &name, value)?;
    }
    if row.len() > width {
        let rest = List::from_slice(&row.items()[width..])?;
        dict.set(vm, &member(this, DictReaderMethods::RESTKEY), rest.into())?;
    }
    Ok(dict)
}

#[members(DICT_WRITER)]
impl DictWriterMethods {
    #[member]
    const FIELDNAMES: usize = 0;
    #[member]
    const RESTVAL: usize = 1;
    #[member]
    const EXTRASACTION: usize = 2;
    #[member]
    const WRITER: usize = 3;

    #[allow(clippy::too_many_arguments)]
    fn __init__(
        vm: &mut Vm,
        this: &Value,
        #[named] f: &Value,
        #[named] fieldnames: &Value,
        #[named] restval: Given<Value>,
        #[named]
        #[default("raise")]
        extrasaction: &str,
        #[named]
        #[default(s!("excel").into())]
        dialect: Value,
        #[kwargs] kwds: Keywords<'_>,
    ) -> PyResult<()> {
        let action = extrasaction.to_lowercase();
        if action != "raise" && action != "ignore" {
            return Err(value_error!("extrasaction ({action}) must be 'raise' or 'ignore'"));
        }

        let values = [
            (Self::FIELDNAMES, lasting(vm, fieldnames)?),
            (Self::RESTVAL, restval.0.unwrap_or_else(|| Str::empty().into())),
            (Self::EXTRASACTION, action.into()),
            (Self::WRITER, Writer::create(vm, f, Some(&dialect), kwds)?.into()),
        ];
        set_members(this, values);
        Ok(())
    }

    fn writeheader(vm: &mut Vm, this: &Value) -> Step {
        let header = Dict::empty();
        for name in &vm.collect(&member(this, Self::FIELDNAMES))? {
            header.set(vm, name, name.clone())?;
        }
        vm.start_call_method(this, s!("writerow"), &[header.into()])
    }

    fn writerow(vm: &mut Vm, this: &Value, #[named] rowdict: &Value) -> Step {
        start_dict_row(vm, this, rowdict)
    }

    fn writerows(vm: &mut Vm, this: &Value, #[named] rowdicts: &Value) -> Step {
        start_rows(vm, this, rowdicts)
    }
}

pub fn start_dict_row(vm: &mut Vm, this: &Value, row: &Value) -> Step {
    let (field_names, missing) =
        (member(this, DictWriterMethods::FIELDNAMES), member(this, DictWriterMethods::RESTVAL));
    let names = as_list(vm, field_names.clone())?;
    if member(this, DictWriterMethods::EXTRASACTION).downcast::<Str>().is_some_and(|action| **action == *"raise") {
        refuse_extras(vm, row, &names, &field_names)?;
    }
    vm.charge(names.len())?;
    let mut fields = HeapVec::new();
    fields.grow(names.len())?;
    for name in (0..names.len()).map_while(|index| names.get(index)) {
        fields.push(match row.exact::<Dict>() {
            Some(dict) => dict.get(vm, &name)?.unwrap_or_else(|| missing.clone()),
            None => vm.call_method(row, s!("get"), &[name, missing.clone()])?,
        });
    }
    let writer = member(this, DictWriterMethods::WRITER);
    match writer.exact::<Writer>() {
        Some(writer) => Writer::start_row(vm, writer, &fields.into()),
        None => vm.start_call_method(&writer, s!("writerow"), &[fields.into()]),
    }
}

fn refuse_extras(vm: &mut Vm, row: &Value, names: &List, field_names: &Value) -> PyResult<()> {
    if let Some(dict) = row.exact::<Dict>() {
        // Keys that come in the order of the names, as they mostly do, need no set to be checked.
        let (table, names) = (dict.table(), names.items());
        let mut names = names.iter();
        if table.iter().all(|(key, _)| names.any(|name| quick_eq(key, name) == Some(true))) {
            return Ok(());
        }
    }
    let keys = vm.call_method(row, s!("keys"), &[])?;
    let extras = vm.binary(BinaryOp::Sub, &keys, field_names)?;
    let extras = vm.collect(&extras)?.iter().map(|key| Ok(vm.repr(key)?.to_string())).collect::<PyResult<Vec<_>>>()?;
    if extras.is_empty() {
        Ok(())
    } else {
        Err(value_error!("dict contains fields not in fieldnames: {}", extras.join(", ")))
    }
}
