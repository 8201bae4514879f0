//! Dialects: making them from classes and keywords, and the registry of their names.

use montane_formats::csv::{Dialect as Rules, Quoting};
use montane_text::utf8;
use montane_vm::prelude::*;

use super::{ERROR, NATIVE, Settings};

#[derive(State)]
#[state(check = Dialect::is_valid)]
pub struct Dialect {
    #[state(serde)]
    pub rules: Rules,
    #[state(charge = |this: &Self| this.rules.line_terminator.len())]
    _terminator: Charge,
}

class!(DIALECT: Dialect = ClassDef::new("_csv.Dialect").subclassable());

/// In the order in which they are checked.
const PARAMETERS: [&str; 8] =
    ["delimiter", "doublequote", "escapechar", "lineterminator", "quotechar", "quoting", "skipinitialspace", "strict"];

fn registry(vm: &mut Vm) -> PyResult<Ref<Dict>> {
    let settings = vm.state::<Settings>();
    if let Some(dialects) = settings.dialects.get() {
        return Ok(dialects.clone());
    }
    let dialects = settings.dialects.get_or_init(Dict::empty).clone();
    let standard = [
        (s!("excel"), Rules::default()),
        (s!("excel-tab"), Rules { delimiter: u32::from(b'\t'), ..Rules::default() }),
        (s!("unix"), Rules { quoting: Quoting::All, line_terminator: b"\n".to_vec(), ..Rules::default() }),
    ];
    standard.into_iter().try_for_each(|(name, rules)| dialects.set_name(name, Ref::new(Dialect::of(rules))))?;
    Ok(dialects)
}

fn registered(vm: &mut Vm, name: &Value) -> PyResult<Value> {
    registry(vm)?.get(vm, name)?.ok_or_else(|| error!(ERROR, "unknown dialect"))
}

fn character(name: &str, value: &Value, or_none: &str) -> PyResult<u32> {
    let found = match value.downcast::<Str>() {
        Some(text) if text.len() == 1 => return Ok(text.char_at(0).unwrap_or_default()),
        Some(text) => format!("a string of length {}", text.len()),
        None => value.class().full_name(),
    };
    Err(type_error!("\"{name}\" must be a unicode character{or_none}, not {found}"))
}

fn set_rule(vm: &mut Vm, rules: &mut Rules, name: &str, value: &Value) -> PyResult<()> {
    let optional = || (!value.is_none()).then(|| character(name, value, " or None")).transpose();
    let wrong_type = |wanted| type_error!("\"{name}\" must be {wanted}, not {}", value.class().full_name());
    match name {
        "delimiter" => rules.delimiter = character(name, value, "")?,
        "doublequote" => rules.double_quote = vm.truth(value)?,
        "escapechar" => rules.escape = optional()?,
        "quotechar" => rules.quote = optional()?,
        "skipinitialspace" => rules.skip_initial_space = vm.truth(value)?,
        "strict" => rules.strict = vm.truth(value)?,
        "lineterminator" => {
            rules.line_terminator.clear();
            rules.line_terminator.add_all(value.downcast::<Str>().ok_or_else(|| wrong_type("a string"))?.as_bytes())?;
        }
        _ if !value.has_class(&INT) => return Err(wrong_type("an integer")),
        _ => {
            let known = value.as_i64().and_then(|number| Quoting::ALL.get(usize::try_from(number).ok()?));
            rules.quoting = *known.ok_or_else(|| type_error!("bad \"quoting\" value"))?;
        }
    }
    Ok(())
}

impl Dialect {
    fn of(rules: Rules) -> Self {
        Self { _terminator: Charge::new(rules.line_terminator.len()), rules }
    }

    fn is_valid(&self) -> bool {
        let characters = [Some(self.rules.delimiter), self.rules.quote, self.rules.escape];
        characters.into_iter().flatten().all(|code| code <= utf8::MAX_CODE_POINT)
            && utf8::is_valid(&self.rules.line_terminator)
    }

    /// `base` is the name of a dialect, or any object with the attributes of one. Keywords override it.
    pub fn resolve(vm: &mut Vm, base: Option<&Value>, keywords: Keywords<'_>) -> PyResult<Ref<Self>> {
        let is_known = |name: &Str| *name == *"dialect" || PARAMETERS.iter().any(|known| name == *known);
        if let Some((name, _)) = keywords.iter().find(|(name, _)| !is_known(name)) {
            return Err(type_error!("this function got an unexpected keyword argument '{name}'"));
        }
        let base = match base.or_else(|| keywords.get("dialect")) {
            Some(name) if name.downcast::<Str>().is_some() => Some(registered(vm, name)?),
            other => other.cloned(),
        };
        if let Some(same) = base.as_ref().and_then(Value::exact::<Self>).filter(|_| keywords.is_empty()) {
            return Ok(same.clone());
        }
        let (mut rules, mut has_quoting) = (Rules::default(), false);
        for name in PARAMETERS {
            let value = match (keywords.get(name), &base) {
                (None, Some(base)) => vm.find_attr(base, &Str::new(name))?,
                (given, _) => given.cloned(),
            };
            if let Some(value) = value {
                has_quoting |= name == "quoting";
                set_rule(vm, &mut rules, name, &value)?;
            }
        }
        if rules.quote.is_none() && !has_quoting {
            rules.quoting = Quoting::None;
        }
        if rules.quote.is_none() && rules.quoting != Quoting::None {
            return Err(type_error!("quotechar must be set if quoting enabled"));
        }
        vm.charge_items(rules.line_terminator.len())?;
        rules.validate().map_err(text::invalid)?;
        Ok(Ref::new(Self::of(rules)))
    }
}

#[members(DIALECT)]
impl DialectMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        dialect: Given<&Value>,
        #[kwargs] keywords: Keywords<'_>,
    ) -> PyResult<Ref<Dialect>> {
        let resolved = Dialect::resolve(vm, dialect.0, keywords)?;
        if cls.is(&DIALECT) { Ok(resolved) } else { Ref::with_class(cls, Dialect::of(resolved.rules.clone())) }
    }

    #[getter]
    fn delimiter(this: &Ref<Dialect>) -> Ref<Str> {
        Str::from_char(this.rules.delimiter)
    }

    #[getter]
    fn doublequote(this: &Ref<Dialect>) -> bool {
        this.rules.double_quote
    }

    #[getter]
    fn escapechar(this: &Ref<Dialect>) -> Option<Ref<Str>> {
        this.rules.escape.map(Str::from_char)
    }

    #[getter]
    fn lineterminator(this: &Ref<Dialect>) -> Ref<Str> {
        Str::from_text(&this.rules.line_terminator)
    }

    #[getter]
    fn quotechar(this: &Ref<Dialect>) -> Option<Ref<Str>> {
        this.rules.quote.map(Str::from_char)
    }

    #[getter]
    fn quoting(this: &Ref<Dialect>) -> u8 {
        this.rules.quoting as u8
    }

    #[getter]
    fn skipinitialspace(this: &Ref<Dialect>) -> bool {
        this.rules.skip_initial_space
    }

    #[getter]
    fn strict(this: &Ref<Dialect>) -> bool {
        this.rules.strict
    }

    #[alias("__reduce_ex__")]
    fn __reduce__(this: &Value, #[rest] _args: &[Value]) -> PyResult<()> {
        Err(type_error!("cannot pickle '{}' instances", this.class().name()))
    }
}

#[members(NATIVE)]
impl Registry {
    /// Give a dialect a name.
    fn register_dialect(
        vm: &mut Vm,
        name: &Value,
        dialect: Given<&Value>,
        #[kwargs] fmtparams: Keywords<'_>,
    ) -> PyResult<()> {
        if name.downcast::<Str>().is_none() {
            return Err(type_error!("dialect name must be a string"));
        }
        let dialect = Dialect::resolve(vm, dialect.0, fmtparams)?;
        registry(vm)?.set(vm, name, dialect.into())
    }

    /// Forget the dialect of this name.
    fn unregister_dialect(vm: &mut Vm, #[named] name: &Value) -> PyResult<()> {
        registered(vm, name)?;
        registry(vm)?.remove(vm, name).map(drop)
    }

    /// Return the dialect of this name.
    fn get_dialect(vm: &mut Vm, #[named] name: &Value) -> PyResult<Value> {
        registered(vm, name)
    }

    /// Return a list of the names of the dialects.
    fn list_dialects(vm: &mut Vm) -> Step {
        let dialects = registry(vm)?;
        vm.start_collect(dialects.as_value())
    }
}
