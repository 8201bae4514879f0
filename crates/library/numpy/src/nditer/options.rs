//! The arguments of `np.nditer`.

use crate::arguments::{MAX_DIMENSIONS, option_text};
use crate::coerce;
use crate::prelude::*;

macro_rules! flags {
    ($(#[$doc:meta])* $name:ident $saved:literal { $($field:ident),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, State)]
        #[state(name = $saved)]
        pub struct $name {
            $(pub $field: bool,)*
        }

        impl $name {
            fn named(&mut self, name: &[u8]) -> Option<&mut bool> {
                $(if name == stringify!($field).as_bytes() {
                    return Some(&mut self.$field);
                })*
                None
            }
        }
    };
}

flags!(Flags "numpy.IteratorFlags" {
    multi_index, refs_ok, zerosize_ok, buffered, c_index, f_index, common_dtype, copy_if_overlap, delay_bufalloc,
    external_loop, grow_inner, ranged, reduce_ok
});

flags!(
    /// The flags of one operand.
    Access "numpy.OperandFlags" {
        readonly, readwrite, writeonly, no_broadcast, contig, aligned, nbo, copy, updateifcopy, allocate, no_subtype,
        arraymask, writemasked, overlap_assume_elementwise
    }
);

fn listed(vm: &mut Vm, value: &Value) -> PyResult<Option<HeapVec<Value>>> {
    let is_listed = value.downcast::<Tuple>().is_some() || value.downcast::<List>().is_some();
    is_listed.then(|| vm.collect(value)).transpose()
}

fn flag_name(flag: &Value) -> PyResult<&[u8]> {
    option_text("flag", flag).map_err(|_| value_error!("Iterator flags must be strings"))
}

impl Flags {
    pub fn parse(vm: &mut Vm, value: Option<&Value>) -> PyResult<Self> {
        let mut flags = Self::default();
        let Some(value) = value else { return Ok(flags) };
        let names = listed(vm, value)?;
        for name in
            names.ok_or_else(|| value_error!("Iterator global flags must be a list or tuple of strings"))?.iter()
        {
            let name = Some(flag_name(name)?).filter(|name| name != b"growinner").unwrap_or(b"grow_inner");
            let unknown = || value_error!("Unexpected iterator global flag \"{}\"", String::from_utf8_lossy(name));
            *flags.named(name).ok_or_else(unknown)? = true;
        }
        flags.check().map(|()| flags)
    }

    pub fn tracks_index(self) -> bool {
        self.c_index || self.f_index
    }

    pub fn check(self) -> PyResult<()> {
        let problem = match self {
            Self { c_index: true, f_index: true, .. } => "flags C_INDEX and F_INDEX cannot both be specified",
            Self { external_loop: true, .. } if self.multi_index || self.tracks_index() => {
                "flag EXTERNAL_LOOP cannot be used if an index or multi-index is being tracked"
            }
            Self { ranged: true, external_loop: true, buffered: false, .. } => {
                "flag RANGED cannot be used with the flag EXTERNAL_LOOP unless BUFFERED is also enabled"
            }
            _ => return Ok(()),
        };
        Err(value_error!("Iterator {problem}"))
    }
}

impl Access {
    fn parse(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        let mut access = Self::default();
        let wrong = || value_error!("op_flags must be a tuple or array of per-op flag-tuples");
        for name in listed(vm, value)?.ok_or_else(wrong)?.iter() {
            let name = flag_name(name)?;
            let unknown = || value_error!("Unexpected per-op iterator flag \"{}\"", String::from_utf8_lossy(name));
            *access.named(name).ok_or_else(unknown)? = true;
        }
        access.check().map(|()| access)
    }

    pub fn reads(self) -> bool {
        !self.writeonly
    }

    pub fn writes(self) -> bool {
        !self.readonly
    }

    fn check(self) -> PyResult<()> {
        const MODES: &str = "of the iterator flags READWRITE, READONLY, and WRITEONLY";
        Err(match u8::from(self.readonly) + u8::from(self.readwrite) + u8::from(self.writeonly) {
            0 => value_error!(
                "None of the iterator flags READWRITE, READONLY, or WRITEONLY were specified for an operand"
            ),
            2.. => value_error!("Only one {MODES} may be specified for an operand"),
            _ if self.writes() && self.copy && !self.updateifcopy => {
                value_error!("If an iterator operand is writeable, must use the flag UPDATEIFCOPY instead of COPY")
            }
            _ if self.allocate && self.readonly => {
                value_error!(
                    "Automatic allocation was requested for an iterator operand, but it wasn't flagged for writing"
                )
            }
            _ if self.writemasked && self.readonly => {
                value_error!("The iterator flag WRITEMASKED may only be used with READWRITE or WRITEONLY")
            }
            _ if self.writemasked && self.arraymask => {
                value_error!("The iterator flag WRITEMASKED may not be used together with ARRAYMASK")
            }
            _ => return Ok(()),
        })
    }
}

/// For each axis of the iterator, the axis of an operand that runs along it.
pub type Mapping = Vec<Option<usize>>;

/// An operand as it was asked for.
#[derive(Clone)]
pub struct Wanted {
    /// `None` if it is to be allocated.
    pub object: Option<Ref<NdArray>>,
    pub access: Access,
    pub dtype: Option<DType>,
    pub axes: Option<Mapping>,
}

fn accesses(vm: &mut Vm, objects: &[Value], flags: Option<&Value>) -> PyResult<Vec<Access>> {
    let Some(flags) = flags else {
        let default =
            |is_new: bool| Access { readonly: !is_new, writeonly: is_new, allocate: is_new, ..Access::default() };
        return Ok(objects.iter().map(|object| default(object.is_none())).collect());
    };
    match listed(vm, flags)? {
        Some(each) if each.len() == objects.len() && each.first().is_some_and(|first| flag_name(first).is_err()) => {
            each.iter().map(|flags| Access::parse(vm, flags)).collect()
        }
        _ => Ok(vec![Access::parse(vm, flags)?; objects.len()]),
    }
}

fn dtypes(vm: &mut Vm, count: usize, given: Option<&Value>) -> PyResult<Vec<Option<DType>>> {
    let Some(given) = given else { return Ok(vec![None; count]) };
    if let Some(each) = listed(vm, given)?.filter(|each| each.len() == count) {
        match each.iter().map(|dtype| (!dtype.is_none()).then(|| DType::parse(vm, dtype)).transpose()).collect() {
            // It may be a list of fields.
            Err(_) if !vm.is_aborting() => {}
            outcome => return outcome,
        }
    }
    Ok(vec![Some(DType::parse(vm, given)?); count])
}

pub fn mapping(vm: &mut Vm, axes: &Value) -> PyResult<Mapping> {
    if !coerce::is_sequence(axes) {
        return Err(value_error!("Each entry of op_axes must be None or a sequence"));
    }
    let axes = vm.collect(axes)?;
    if axes.len() > MAX_DIMENSIONS {
        return Err(value_error!("Too many dimensions in op_axes"));
    }
    axes.iter().map(|axis| Ok(if axis.is_none() { None } else { usize::try_from(vm.to_i64(axis)?).ok() })).collect()
}

fn mappings(vm: &mut Vm, count: usize, given: Option<&Value>) -> PyResult<Vec<Option<Mapping>>> {
    let Some(given) = given else { return Ok(vec![None; count]) };
    let each = listed(vm, given)?.filter(|each| each.len() == count);
    let each = each.ok_or_else(|| value_error!("op_axes must be a tuple/list matching the number of ops"))?;
    let all = each.iter().map(|axes| (!axes.is_none()).then(|| mapping(vm, axes)).transpose());
    let all = all.collect::<PyResult<Vec<_>>>()?;
    let mut lengths = all.iter().flatten().map(Vec::len);
    match lengths.next() {
        None => Err(value_error!("If op_axes is provided, at least one list of axes must be contained within it")),
        Some(first) if lengths.any(|len| len != first) => {
            Err(value_error!("Each entry of op_axes must have the same size"))
        }
        Some(_) => Ok(all),
    }
}

impl Wanted {
    pub fn parse(vm: &mut Vm, op: &Value, [flags, op_dtypes, op_axes]: [Option<&Value>; 3]) -> PyResult<Vec<Self>> {
        let objects = listed(vm, op)?.unwrap_or_else(|| [op.clone()].into_iter().collect());
        let count = objects.len();
        if count == 0 {
            return Err(value_error!("Must provide at least one operand"));
        }
        reserve(count.saturating_mul(1024))?;
        let (accesses, dtypes) = (accesses(vm, &objects, flags)?, dtypes(vm, count, op_dtypes)?);
        let all = objects.iter().zip(accesses).zip(dtypes).zip(mappings(vm, count, op_axes)?);
        all.map(|(((object, access), dtype), axes)| {
            vm.charge(16)?;
            if access.writes() && !object.is_none() && object.downcast::<NdArray>().is_none() {
                let what = "an object which cannot be written back to via WRITEBACKIFCOPY";
                return Err(type_error!("Iterator operand is flagged as writeable, but is {what}"));
            }
            let object = (!object.is_none()).then(|| coerce::any_array(vm, object, None)).transpose()?;
            Ok(Self { object, access, dtype, axes })
        })
        .collect()
    }
}
