//! `OSError`

use montane_types::Errno;

use super::Exception;
use super::base::{reduction, refuse_keywords, set_args, start_str};
use super::details::{assign, attributes, clear, detail};
use crate::builtins::BUILTINS;
use crate::native::Native;
use crate::prelude::*;

const ERRNO: usize = 0;
const STRERROR: usize = 1;
const FILENAME: usize = 2;
const FILENAME2: usize = 3;
const WRITTEN: usize = 4;

attributes!(exc::OS_ERROR: "errno" = ERRNO, "strerror" = STRERROR, "filename" = FILENAME, "filename2" = FILENAME2);

/// The class that `OSError(errno, ...)` makes.
pub fn class_for(errno: Errno) -> &'static Class {
    BUILTINS.class(errno.class_name()).unwrap_or(&exc::OS_ERROR)
}

/// The error that the system would report.
pub fn os_error(errno: Errno, filename: Option<Value>) -> PyErr {
    let args = tuple![errno.0, errno.message().unwrap_or("Unknown error")];
    PyErr::with_args(class_for(errno), args).with_member(FILENAME, filename)
}

/// The arguments are `(errno, strerror[, filename[, winerror[, filename2]]])`.
pub(super) fn from_arguments(args: &[Value], member: usize) -> Option<Value> {
    let position = match member {
        ERRNO | STRERROR | FILENAME => member,
        FILENAME2 if args.get(FILENAME).is_some_and(|name| !name.is_none()) => 4,
        _ => return None,
    };
    args.get(position).filter(|_| (2..=5).contains(&args.len())).cloned()
}

fn initialize(this: &Ref<Exception>, args: Args<'_>) -> PyResult<()> {
    refuse_keywords(this.as_value(), args)?;
    let (value, args) = (this.as_value(), args.values());
    assign(value, args);
    let filename = detail(value, FILENAME);
    if value.has_class(&exc::BLOCKING_IO_ERROR) && filename.is_int() {
        value.set_member(FILENAME, Some(Value::none()));
        value.set_member(WRITTEN, Some(filename));
        return set_args(this, args);
    }
    set_args(this, if filename.is_none() { args } else { &args[..2] })
}

/// A subclass with an `__init__` of its own may take other arguments, so they are left for it to pass on.
fn waits_for_init(class: &Type) -> bool {
    let inherits =
        |name: &Ref<Str>, text| class.lookup(name).is_some_and(|it| Native::is_member(&it, &exc::OS_ERROR, text));
    !inherits(s!("__init__"), "__init__") && inherits(s!("__new__"), "__new__")
}

#[members(exc::OS_ERROR)]
impl OsErrorMethods {
    fn __new__(cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Exception>> {
        let errno = from_arguments(args.positional(), ERRNO).and_then(|errno| errno.as_i64()?.try_into().ok());
        let class = errno.filter(|_| cls.is(&exc::OS_ERROR)).map_or(cls, |errno| class_for(Errno(errno)));
        let this = Ref::with_class(class, Exception::new(Tuple::empty()))?;
        if waits_for_init(class) {
            clear(this.as_value())
        } else {
            initialize(&this, args)?
        }
        Ok(this)
    }

    fn __init__(this: &Ref<Exception>, args: Args<'_>) -> PyResult<()> {
        if waits_for_init(&this.as_value().class()) { initialize(this, args) } else { Ok(()) }
    }

    fn __str__(vm: &mut Vm, this: &Ref<Exception>) -> Step {
        let [errno, strerror, filename, filename2] = std::array::from_fn(|member| detail(this.as_value(), member));
        if filename.is_none() && (errno.is_none() || strerror.is_none()) && this.args.get().len() != 2 {
            return start_str(vm, this);
        }
        let mut text = format!("[Errno {}] {}", vm.str(&errno)?, vm.str(&strerror)?);
        for (separator, name) in [(": ", filename), (" -> ", filename2)].iter().take_while(|(_, name)| !name.is_none())
        {
            text += &format!("{separator}{}", vm.repr(name)?);
        }
        Ok(Flow::ready(text))
    }

    fn __reduce__(this: &Ref<Exception>) -> PyResult<Value> {
        let (args, [filename, filename2]) =
            (this.args.get(), [FILENAME, FILENAME2].map(|it| detail(this.as_value(), it)));
        let args = match &args[..] {
            [errno, text] if !filename2.is_none() => tuple![errno, text, filename, (), filename2],
            [errno, text] if !filename.is_none() => tuple![errno, text, filename],
            _ => args,
        };
        reduction(this, args, &[])
    }

    #[getter]
    fn characters_written(this: &Value) -> PyResult<Value> {
        this.member(WRITTEN).filter(|count| !count.is_none()).ok_or_else(|| attribute_error!("characters_written"))
    }

    #[setter]
    fn set_characters_written(vm: &mut Vm, this: &Value, count: Given<&Value>) -> PyResult<()> {
        let count = count.0.map_or_else(|| Self::characters_written(this).map(|_| Value::none()), |it| vm.index(it))?;
        this.set_member(WRITTEN, Some(count));
        Ok(())
    }
}
