//! `ndarray.flags`

use crate::prelude::*;

const C: i64 = 1;
const FORTRAN: i64 = 2;
const OWNS_DATA: i64 = 4;
const ALIGNED: i64 = 0x100;
const WRITEABLE: i64 = 0x400;
const WRITES_BACK: i64 = 0x2000;
const BEHAVED: i64 = ALIGNED | WRITEABLE;

/// The names of a flag as a key, the bits that it needs, and those that it must not have.
const KEYS: [(&[&str], i64, i64); 10] = [
    (&["C_CONTIGUOUS", "C", "CONTIGUOUS"], C, 0),
    (&["F_CONTIGUOUS", "F", "FORTRAN"], FORTRAN, 0),
    (&["OWNDATA", "O"], OWNS_DATA, 0),
    (&["WRITEABLE", "W"], WRITEABLE, 0),
    (&["ALIGNED", "A"], ALIGNED, 0),
    (&["WRITEBACKIFCOPY", "X"], WRITES_BACK, 0),
    (&["BEHAVED", "B"], BEHAVED, 0),
    (&["CARRAY", "CA"], BEHAVED | C, 0),
    (&["FARRAY", "FA"], BEHAVED | FORTRAN, C),
    (&["FNC"], FORTRAN, C),
];
/// How many of `KEYS` are a bit of their own.
const BASIC: usize = 6;

#[derive(State)]
#[state(name = "numpy.Flags")]
pub struct Flags(pub Ref<NdArray>);

class!(FLAGS: Flags = ClassDef::new("numpy._core.multiarray.flagsobj"));

impl Flags {
    fn bits(&self) -> i64 {
        let array = self.0.borrow();
        let is_aligned = array.is_aligned() && !self.0.marks.get().misaligned;
        let flags = [
            (array.is_contiguous(), C),
            (array.is_fortran(), FORTRAN),
            (self.0.base().is_none(), OWNS_DATA),
            (is_aligned, ALIGNED),
            (array.is_writeable(), WRITEABLE),
        ];
        flags.iter().map(|&(is_set, bit)| i64::from(is_set) * bit).sum()
    }

    fn get(&self, name: &str) -> Option<bool> {
        let bits = self.bits();
        let known = KEYS.iter().find(|(names, ..)| names.contains(&name));
        known
            .map(|&(_, needed, barred)| bits & (needed | barred) == needed)
            .or((name == "FORC").then_some(bits & (C | FORTRAN) != 0))
    }
}

fn may_be_written(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<bool> {
    let mut owner = this.clone();
    // A dump can make the chain of bases a cycle.
    while vm.charge(1).map(|()| true)? {
        owner = match owner.base().map(Value::into_ref::<NdArray>) {
            None => return Ok(owner.is(this) && !this.borrow().memory().is_frozen()),
            Some(Ok(base)) if base.borrow().is_writeable() => break,
            Some(Ok(base)) => base,
            Some(Err(other)) => {
                let view = MemoryView::exported_by(vm, &other)?.map(|view| view.items()).transpose()?;
                return Ok(view.is_some_and(|view| !view.readonly));
            }
        };
    }
    Ok(true)
}

fn set_flags(
    vm: &mut Vm,
    this: &Ref<NdArray>,
    write: Option<bool>,
    align: Option<bool>,
    uic: Option<bool>,
) -> PyResult<()> {
    if align == Some(true) && !this.borrow().is_aligned() {
        return Err(value_error!("cannot set aligned flag of mis-aligned array to True"));
    }
    if uic == Some(true) {
        return Err(value_error!("cannot set WRITEBACKIFCOPY flag to True"));
    }
    if write == Some(true) && !this.borrow().is_writeable() && !may_be_written(vm, this)? {
        return Err(value_error!("cannot set WRITEABLE flag to True of this array"));
    }
    let marks = this.marks.get();
    let (misaligned, warns_on_write) =
        (align.map_or(marks.misaligned, |align| !align), marks.warns_on_write && write.is_none());
    this.marks.set(super::Marks { misaligned, warns_on_write });
    write.map_or(Ok(()), |write| this.replace(this.get().with_writeable(write)))
}

macro_rules! flag_attributes {
    ($($name:ident: $key:literal),*) => {
        #[members(FLAGS)]
        impl Readable {$(
            #[getter]
            fn $name(this: &Ref<Flags>) -> Option<bool> {
                this.get($key)
            }
        )*}
    };
}

flag_attributes!(
    c_contiguous: "C", contiguous: "C", f_contiguous: "F", fortran: "F", owndata: "O", behaved: "B", carray: "CA",
    farray: "FA", fnc: "FNC", forc: "FORC", _writeable_no_warn: "W"
);

#[members(FLAGS)]
impl Methods {
    #[getter]
    fn writeable(this: &Ref<Flags>) -> bool {
        this.0.borrow().is_writeable()
    }

    #[setter]
    fn set_writeable(vm: &mut Vm, this: &Ref<Flags>, value: bool) -> PyResult<()> {
        set_flags(vm, &this.0, Some(value), None, None)
    }

    #[getter]
    fn aligned(this: &Ref<Flags>) -> Option<bool> {
        this.get("A")
    }

    #[setter]
    fn set_aligned(vm: &mut Vm, this: &Ref<Flags>, value: bool) -> PyResult<()> {
        set_flags(vm, &this.0, None, Some(value), None)
    }

    #[getter]
    fn writebackifcopy(this: &Ref<Flags>) -> Option<bool> {
        this.get("X")
    }

    #[setter]
    fn set_writebackifcopy(vm: &mut Vm, this: &Ref<Flags>, value: bool) -> PyResult<()> {
        set_flags(vm, &this.0, None, None, Some(value))
    }

    #[getter]
    fn _warn_on_write(this: &Ref<Flags>) -> bool {
        this.0.marks.get().warns_on_write
    }

    #[setter]
    fn set__warn_on_write(this: &Ref<Flags>, warns_on_write: bool) {
        this.0.marks.set(super::Marks { warns_on_write, ..this.0.marks.get() });
    }

    #[getter]
    fn num(this: &Ref<Flags>) -> i64 {
        this.bits()
    }

    fn __getitem__(this: &Ref<Flags>, key: &Value) -> PyResult<bool> {
        key_text(key).and_then(|key| this.get(key)).ok_or_else(unknown)
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<Flags>, key: &Value, value: bool) -> PyResult<()> {
        match key_text(key) {
            Some("WRITEABLE" | "W") => set_flags(vm, &this.0, Some(value), None, None),
            Some("ALIGNED" | "A") => set_flags(vm, &this.0, None, Some(value), None),
            Some("WRITEBACKIFCOPY" | "X") => set_flags(vm, &this.0, None, None, Some(value)),
            _ => Err(unknown()),
        }
    }

    fn __eq__(this: &Ref<Flags>, other: &Value) -> Value {
        other.downcast::<Flags>().map_or_else(Value::not_implemented, |other| (this.bits() == other.bits()).into())
    }

    fn __repr__(this: &Ref<Flags>) -> String {
        let line = |&(names, bit, _): &(&[&str], i64, i64)| {
            let note =
                if bit == WRITEABLE && this.0.marks.get().warns_on_write { "  (with WARN_ON_WRITE=True)" } else { "" };
            format!("  {} : {}{note}\n", names[0], if this.bits() & bit == 0 { "False" } else { "True" })
        };
        KEYS[..BASIC].iter().map(line).collect()
    }
}

fn key_text(key: &Value) -> Option<&str> {
    str::from_utf8(crate::arguments::option_text("key", key).ok()?).ok()
}

fn unknown() -> PyErr {
    error!(exc::KEY_ERROR, "Unknown flag")
}

#[members(NDARRAY)]
impl OfArrays {
    #[getter]
    fn flags(this: &Ref<NdArray>) -> Ref<Flags> {
        Ref::new(Flags(this.clone()))
    }

    fn setflags(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] write: Option<bool>,
        #[named] align: Option<bool>,
        #[named] uic: Option<bool>,
    ) -> PyResult<()> {
        set_flags(vm, this, write, align, uic)
    }
}

#[members(CORE)]
impl Constants {
    #[constant]
    fn flagsobj() -> Value {
        FLAGS.to_value()
    }

    #[constant]
    fn _flagdict() -> PyResult<Ref<Dict>> {
        let all = Dict::empty();
        KEYS[..BASIC]
            .iter()
            .flat_map(|&(names, bit, _)| names.iter().map(move |name| (name, bit)))
            .try_for_each(|(name, bit)| all.set_name(&Str::new(name), bit))?;
        Ok(all)
    }
}
