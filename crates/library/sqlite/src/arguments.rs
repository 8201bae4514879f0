//! Arguments whose form matters: CPython warns of some that are passed by position, and of others by keyword.

use montane_vm::prelude::*;

/// Text that is handed to C.
pub struct Name<'a>(pub &'a str);

impl<'a> FromValue<'a> for Name<'a> {
    fn from_value(vm: &mut Vm, value: &'a Value, site: Site) -> PyResult<Self> {
        let text = <&str>::from_value(vm, value, site)?;
        vm.charge_bytes(text.len())?;
        if text.contains('\0') { Err(value_error!("embedded null character")) } else { Ok(Self(text)) }
    }
}

pub fn warn_of_keywords(vm: &mut Vm, method: &str, soon_positional: &[&str], args: Args<'_>) -> PyResult<()> {
    if soon_positional.iter().all(|name| args.keywords().get(name).is_none()) {
        return Ok(());
    }
    let (plural, names) = match soon_positional {
        [first, second, third] => ("s", format!("'{first}', '{second}' and '{third}'")),
        _ => ("", format!("'{}'", soon_positional.concat())),
    };
    let message = format!(
        "Passing keyword argument{plural} {names} to _sqlite3.Connection.{method}() is deprecated. Parameter{plural} {names} \
         will become positional-only in Python 3.15."
    );
    vm.warn(&exc::DEPRECATION_WARNING, &message)
}

pub fn warn_of_positional(vm: &mut Vm, function: &str, args: Args<'_>) -> PyResult<()> {
    if !(2..=8).contains(&args.positional().len()) {
        return Ok(());
    }
    let message = format!(
        "Passing more than 1 positional argument to {function}() is deprecated. Parameters 'timeout', 'detect_types', \
         'isolation_level', 'check_same_thread', 'factory', 'cached_statements' and 'uri' will become keyword-only \
         parameters in Python 3.15."
    );
    vm.warn(&exc::DEPRECATION_WARNING, &message)
}

/// Matches `args` to `names`, of which the first `required` must be given, and the first `positional` may be by
/// position.
pub fn bind<'a, const N: usize>(
    function: &str,
    args: Args<'a>,
    names: [&str; N],
    required: usize,
    positional: usize,
) -> PyResult<[Option<&'a Value>; N]> {
    let given = args.positional();
    if given.len() > positional {
        return Err(type_error!(
            "{function}() takes at most {positional} positional arguments ({} given)",
            given.len()
        ));
    }
    let mut bound = std::array::from_fn(|at| given.get(at));
    for (name, value) in args.keywords().iter() {
        let at = names.iter().position(|known| **name == **known);
        let at = at.ok_or_else(|| type_error!("{function}() got an unexpected keyword argument '{name}'"))?;
        if bound[at].replace(value).is_some() {
            return Err(type_error!("argument for {function}() given by name ('{name}') and position ({})", at + 1));
        }
    }
    match bound[..required].iter().position(Option::is_none) {
        Some(at) => Err(type_error!("{function}() missing required argument '{}' (pos {})", names[at], at + 1)),
        None => Ok(bound),
    }
}
