//! `re.Pattern`

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use montane_regex::flags::UNICODE;
use montane_regex::{Anchor, Kind, Regex, Template};
use montane_vm::prelude::mapping::MappingProxy;
use montane_vm::prelude::*;

use super::errors::Meter;
use super::found::Match;
use super::scan::{self, MATCH_ITERATOR, SCANNER, Scanner};
use super::subject::{Subject, Window};
use super::{RE, flags, pattern_for, replace};

/// A dump holds the source and the flags alone, and the pattern is compiled again when it is next used.
#[derive(State)]
pub struct Pattern {
    source: Value,
    given_flags: u32,
    #[state(skip)]
    compiled: OnceCell<Box<(Regex, Charge)>>,
    /// The numbers of the named groups.
    #[state(cache)]
    names: OnceCell<Ref<Dict>>,
    /// The template that was last used with it, and its source.
    #[state(skip)]
    template: RefCell<Option<Rc<(Template, Charge)>>>,
    #[state(cache)]
    template_source: Slot,
}

class!(PATTERN: Pattern = ClassDef::new("re.Pattern").weak());
class_getitem!(PATTERN, PatternSubscript);

fn contents(source: &Value) -> Option<(Kind, &[u8])> {
    let text = source.downcast::<Str>().map(|text| (Kind::Text, text.as_bytes()));
    text.or_else(|| source.downcast::<Bytes>().map(|bytes| (Kind::Bytes, &bytes[..])))
}

impl Pattern {
    pub fn compile(vm: &mut Vm, source: &Value, given_flags: u32) -> PyResult<Ref<Self>> {
        let pattern = Self {
            source: source.clone(),
            given_flags,
            compiled: OnceCell::new(),
            names: OnceCell::new(),
            template: RefCell::default(),
            template_source: Slot::default(),
        };
        for warning in pattern.regex(vm)?.warnings() {
            vm.warn(&exc::FUTURE_WARNING, warning)?;
        }
        Ok(Ref::new(pattern))
    }

    #[inline]
    pub fn was_made_from(&self, source: &Value, flags: u32) -> bool {
        self.given_flags == flags
            && (self.source.is(source)
                || self.source.has_class(&source.class()) && contents(&self.source) == contents(source))
    }

    #[inline]
    pub fn regex(&self, vm: &mut Vm) -> PyResult<&Regex> {
        self.compiled.get().map_or_else(|| self.build(vm), |compiled| Ok(&compiled.0))
    }

    #[cold]
    fn build(&self, vm: &mut Vm) -> PyResult<&Regex> {
        let (kind, source) = contents(&self.source).ok_or_else(|| type_error!("a pattern must be str or bytes"))?;
        let regex = vm.guard_stack(|vm| {
            let mut meter = Meter::new(vm);
            Regex::new(source, kind, self.given_flags, crate::unicodedata::character_named, &mut meter)
                .map_err(|error| meter.raise(error, &self.source))
        })?;
        let held = Charge::new(size_of::<Regex>() + regex.heap_size());
        Ok(&self.compiled.get_or_init(|| Box::new((regex, held))).0)
    }

    pub fn names(&self, vm: &mut Vm) -> PyResult<&Ref<Dict>> {
        if let Some(names) = self.names.get() {
            return Ok(names);
        }
        let names = Dict::empty();
        self.regex(vm)?.names().try_for_each(|(name, group)| names.set_name(&Str::new(name), group))?;
        Ok(self.names.get_or_init(|| names))
    }

    /// `source` is `object`, as a subject.
    pub fn template(&self, vm: &mut Vm, object: &Value, source: &Subject<'_>) -> PyResult<Rc<(Template, Charge)>> {
        if let Some(template) = self.template.borrow().as_ref().filter(|_| self.template_source.get().is(object)) {
            return Ok(template.clone());
        }
        let size = Template::size_bound(source.bytes());
        reserve(size)?;
        vm.charge(source.bytes().len())?;
        let parsed = Template::new(source.bytes(), source.kind(), self.regex(vm)?);
        let template = Rc::new((parsed.map_err(|error| Meter::new(vm).raise(error, object))?, Charge::new(size)));
        if contents(object).is_some() {
            self.template.replace(Some(template.clone()));
            self.template_source.set(object.clone());
        }
        Ok(template)
    }
}

/// Declares each search twice: as a method, with `pos` and `endpos`, and as a function of the module, with `flags`.
macro_rules! searches {
    (|$vm:ident, $pattern:ident, $string:ident, $window:ident| $($(#[doc = $doc:tt])* $name:ident => $body:expr;)*) => {
        #[members(PATTERN)]
        impl SearchMethods {$(
            $(#[doc = $doc])*
            fn $name(
                vm: &mut Vm,
                this: &Ref<Pattern>,
                #[named] string: &Value,
                #[named] #[default(0)] pos: i64,
                #[named] #[default(i64::MAX)] endpos: i64,
            ) -> PyResult<Value> {
                let ($vm, $pattern, $string, $window) = (vm, this, string, Window::new(pos, endpos));
                $body.map(Value::from)
            }
        )*}

        #[members(RE)]
        impl SearchFunctions {$(
            $(#[doc = $doc])*
            fn $name(vm: &mut Vm, #[named] pattern: &Value, #[named] string: &Value, #[named] flags: Given<&Value>) -> PyResult<Value> {
                let compiled = pattern_for(vm, pattern, flags::bits(flags)?)?;
                SearchMethods::$name(vm, &compiled, string, 0, i64::MAX)
            }
        )*}
    };
}

searches! { |vm, pattern, string, window|
    /// Return the first match anywhere in the string, or None.
    search => Match::find(vm, pattern, string, window, Anchor::None);
    /// Return a match at the start of the string, or None.
    r#match => Match::find(vm, pattern, string, window, Anchor::Start);
    /// Return a match of the whole string, or None.
    fullmatch => Match::find(vm, pattern, string, window, Anchor::Both);
    /// Return a list of what each match holds: its text, its one group, or a tuple of its groups.
    findall => scan::find_all(vm, pattern, string, window);
    /// Return an iterator over the matches.
    finditer => Scanner::create(vm, &MATCH_ITERATOR, pattern, string, window);
}

#[members(PATTERN)]
impl PatternMethods {
    fn scanner(
        vm: &mut Vm,
        this: &Ref<Pattern>,
        #[named] string: &Value,
        #[named]
        #[default(0)]
        pos: i64,
        #[named]
        #[default(i64::MAX)]
        endpos: i64,
    ) -> PyResult<Ref<Scanner>> {
        Scanner::create(vm, &SCANNER, this, string, Window::new(pos, endpos))
    }

    /// Return the parts of the string between the matches, and the groups of each match.
    fn split(
        vm: &mut Vm,
        this: &Ref<Pattern>,
        #[named] string: &Value,
        #[named]
        #[default(0)]
        maxsplit: i64,
    ) -> PyResult<HeapVec<Value>> {
        scan::split(vm, this, string, maxsplit)
    }

    /// Replace each match by a template, or by what a function returns for it.
    fn sub(
        vm: &mut Vm,
        this: &Ref<Pattern>,
        #[named] repl: &Value,
        #[named] string: &Value,
        #[named]
        #[default(0)]
        count: i64,
    ) -> Step {
        replace::start(vm, this, repl, string, count, false)
    }

    /// Do as sub does, and return the new string with the number of replacements.
    fn subn(
        vm: &mut Vm,
        this: &Ref<Pattern>,
        #[named] repl: &Value,
        #[named] string: &Value,
        #[named]
        #[default(0)]
        count: i64,
    ) -> Step {
        replace::start(vm, this, repl, string, count, true)
    }

    #[getter]
    fn pattern(this: &Ref<Pattern>) -> Value {
        this.source.clone()
    }

    #[getter]
    fn flags(vm: &mut Vm, this: &Ref<Pattern>) -> PyResult<i32> {
        Ok(this.regex(vm)?.flags() as i32)
    }

    #[getter]
    fn groups(vm: &mut Vm, this: &Ref<Pattern>) -> PyResult<usize> {
        Ok(this.regex(vm)?.groups())
    }

    #[getter]
    fn groupindex(vm: &mut Vm, this: &Ref<Pattern>) -> PyResult<Value> {
        let index = Dict::from_table(this.names(vm)?.table().try_clone()?);
        vm.charge_items(index.len())?;
        Ok(if index.is_empty() { index.into() } else { MappingProxy::new(index.into()).into() })
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Pattern>) -> PyResult<String> {
        let source = vm.repr(&this.source)?.slice(0..200);
        Ok(match this.regex(vm)?.flags() & !UNICODE {
            0 => format!("re.compile({source})"),
            bits => format!("re.compile({source}, {})", flags::describe(bits)),
        })
    }

    fn __eq__(vm: &mut Vm, this: &Ref<Pattern>, other: &Value) -> PyResult<Value> {
        let Some(other) = other.exact::<Pattern>() else { return Ok(Value::not_implemented()) };
        let same_flags = this.regex(vm)?.flags() == other.regex(vm)?.flags();
        Ok((same_flags && contents(&this.source) == contents(&other.source)).into())
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Pattern>) -> PyResult<i64> {
        Ok(vm.hash(&this.source)? ^ i64::from(this.regex(vm)?.flags()))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Pattern>) -> PyResult<Value> {
        Ok((RE.resolve(vm, s!("compile"))?, (&this.source, this.regex(vm)?.flags() as i32)).into())
    }

    fn __copy__(this: Value) -> Value {
        this
    }

    fn __deepcopy__(this: Value, _memo: &Value) -> Value {
        this
    }
}
