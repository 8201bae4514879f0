//! `zoneinfo`, on the zone data that is compiled in, and on any directories that the program names.

use std::cell::{OnceCell, RefCell};

use montane_time::Zone;
use montane_time::civil::SECOND;
use montane_vm::prelude::*;

use crate::datetime::{Delta, Moment, TZINFO, from_utc_argument};

module!(pub MODULE = ModuleDef::new("zoneinfo").doc("The time zones of the IANA database."));

#[derive(State)]
enum Origin {
    Cache,
    NoCache,
    /// With the repr of the file.
    File(Ref<Str>),
}

#[derive(State)]
pub struct ZoneInfo {
    key: Value,
    origin: Origin,
    /// The TZif file, unless the zone is built in.
    data: Option<Ref<Bytes>>,
    #[state(skip)]
    rules: OnceCell<(Option<montane_time::Result<Zone>>, Charge)>,
}

class!(pub ZONE_INFO(TZINFO): new ZoneInfo = ClassDef::new("zoneinfo.ZoneInfo").subclassable().weak());
class!(NOT_FOUND(exc::KEY_ERROR): Exception = exc::exception("zoneinfo.ZoneInfoNotFoundError"));
class!(INVALID_PATH(exc::RUNTIME_WARNING): Exception = exc::exception("zoneinfo.InvalidTZPathWarning"));

/// From each class to a dict of its instances by key.
#[derive(State)]
struct Caches(Ref<Dict>);

class!(CACHES: Caches = ClassDef::new("@zoneinfo.caches").hidden());

impl Default for Caches {
    fn default() -> Self {
        Self(Dict::empty())
    }
}

fn cache_of(vm: &mut Vm, class: &Ref<Type>) -> PyResult<Ref<Dict>> {
    let caches = vm.state::<Caches>().0.clone();
    if let Some(cache) = caches.get(vm, class.as_value())?.and_then(|cache| cache.into_ref().ok()) {
        return Ok(cache);
    }
    let cache = Dict::empty();
    caches.set(vm, class.as_value(), cache.to_value()).map(|()| cache)
}

/// `TZPATH`, unless it is empty.
#[derive(Default, State)]
struct SearchPath(RefCell<Option<Ref<Tuple>>>);

class!(SEARCH_PATH: SearchPath = ClassDef::new("@zoneinfo.search_path").hidden());

impl SearchPath {
    fn roots(&self) -> Option<Ref<Tuple>> {
        self.0.borrow().clone()
    }
}

const PATH_HELPERS: &str = "_zoneinfo_path";

/// The first file with this key in `TZPATH`.
fn search(vm: &mut Vm, key: &Value) -> PyResult<Option<Ref<Bytes>>> {
    let Some(roots) = vm.state::<SearchPath>().roots() else { return Ok(None) };
    let read = vm.import_attr(PATH_HELPERS, s!("read"))?;
    Ok(vm.call(&read, &[roots.into(), key.clone()])?.into_ref().ok())
}

/// Keys are paths, and may not leave the directories of `TZPATH`.
fn check_key(key: &str) -> PyResult<()> {
    let mut parts = key.split('/');
    if key.starts_with('/') {
        Err(value_error!("ZoneInfo keys may not be absolute paths, got: {key}"))
    } else if parts.clone().skip_while(|part| *part == "..").any(|part| matches!(part, "" | "." | "..")) {
        Err(value_error!("ZoneInfo keys must be normalized relative paths, got: {key}"))
    } else if parts.next() == Some("..") {
        Err(value_error!("ZoneInfo keys must refer to subdirectories of TZPATH, got: {key}"))
    } else {
        Ok(())
    }
}

impl ZoneInfo {
    fn load(vm: &mut Vm, class: &Ref<Type>, key: &Value, origin: Origin) -> PyResult<Value> {
        let wrong = || type_error!("expected str, bytes or os.PathLike object, not {}", key.type_name());
        check_key(&key.downcast::<Str>().ok_or_else(wrong)?.to_str_lossy())?;
        let data = search(vm, key)?;
        Self::build(vm, class, key, origin, data)
    }

    fn build(vm: &mut Vm, class: &Ref<Type>, key: &Value, origin: Origin, data: Option<Ref<Bytes>>) -> PyResult<Value> {
        vm.charge(1000)?;
        vm.charge_items(data.as_ref().map_or(0, |data| data.len()))?;
        let zone = Self { key: key.clone(), origin, data, rules: OnceCell::new() };
        zone.rules()?;
        Ref::with_class(class, zone).map(Value::from)
    }

    fn rules(&self) -> PyResult<&Zone> {
        let key = || self.key.downcast::<Str>().map(|key| key.to_str_lossy()).unwrap_or_default();
        let (rules, _) = self.rules.get_or_init(|| match &self.data {
            Some(data) => (Some(Zone::from_tzif(data)), Charge::new(32_768 + 8 * data.len())),
            None => (Zone::named(&key()).map(Ok), Charge::new(0)),
        });
        let rules = rules.as_ref().ok_or_else(|| error!(NOT_FOUND, "No time zone found with key {}", key()))?;
        rules.as_ref().map_err(|invalid| value_error!("{}", invalid.0))
    }

    /// In seconds.
    pub(crate) fn offset_at(&self, moment: &Moment) -> PyResult<i64> {
        let zone = self.rules()?;
        Ok(zone.offset(zone.governing_instant(moment.wall_seconds(), moment.fold)))
    }

    /// What `question` says about the rules at `dt`. Without a datetime there is an answer only if they never change.
    fn ask<T>(&self, dt: Option<&Ref<Moment>>, question: fn(&Zone, i64) -> T) -> PyResult<Option<T>> {
        let zone = self.rules()?;
        let instant = dt.map(|dt| zone.governing_instant(dt.wall_seconds(), dt.fold));
        Ok(instant.or_else(|| zone.never_changes().then_some(0)).map(|instant| question(zone, instant)))
    }
}

fn delta(seconds: Option<i64>) -> Option<Delta> {
    seconds.map(|seconds| Delta::from_micros(seconds * SECOND))
}

#[members(ZONE_INFO)]
impl ZoneInfoMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, #[named] key: &Value) -> PyResult<Value> {
        let cache = cache_of(vm, cls)?;
        if let Some(known) = cache.get(vm, key)? {
            return Ok(known);
        }
        let zone = ZoneInfo::load(vm, cls, key, Origin::Cache)?;
        cache.set(vm, key, zone.clone()).map(|()| zone)
    }

    /// Return a new instance, bypassing the cache.
    fn no_cache(vm: &mut Vm, cls: &Ref<Type>, #[named] key: &Value) -> PyResult<Value> {
        ZoneInfo::load(vm, cls, key, Origin::NoCache)
    }

    /// Return the zone in a binary TZif file.
    fn from_file(
        vm: &mut Vm,
        cls: &Ref<Type>,
        file_obj: &Value,
        #[named]
        #[default(Value::none())]
        key: Value,
    ) -> PyResult<Value> {
        let data = vm.call_method(file_obj, s!("read"), &[])?.into_ref::<Bytes>();
        let data = data.map_err(|_| value_error!("Invalid TZif file: magic not found"))?;
        let origin = Origin::File(vm.repr(file_obj)?);
        ZoneInfo::build(vm, cls, &key, origin, Some(data))
    }

    /// Forget the cached instances, or those with the given keys.
    fn clear_cache(vm: &mut Vm, cls: &Ref<Type>, #[keyword] only_keys: Option<Items>) -> PyResult<()> {
        let Some(keys) = only_keys else { return vm.state::<Caches>().0.remove(vm, cls.as_value()).map(drop) };
        let cache = cache_of(vm, cls)?;
        vm.charge(keys.0.len())?;
        keys.0.iter().try_for_each(|key| cache.remove(vm, key).map(drop))
    }

    #[getter]
    fn key(this: &Ref<ZoneInfo>) -> Value {
        this.key.clone()
    }

    /// Return the offset from UTC at a datetime.
    fn utcoffset(this: &Ref<ZoneInfo>, dt: Option<&Ref<Moment>>) -> PyResult<Option<Delta>> {
        this.ask(dt, Zone::offset).map(delta)
    }

    /// Return the daylight saving adjustment at a datetime.
    fn dst(this: &Ref<ZoneInfo>, dt: Option<&Ref<Moment>>) -> PyResult<Option<Delta>> {
        this.ask(dt, Zone::daylight_saving).map(delta)
    }

    /// Return the abbreviation that applies at a datetime.
    fn tzname(this: &Ref<ZoneInfo>, dt: Option<&Ref<Moment>>) -> PyResult<Option<String>> {
        this.ask(dt, Zone::abbreviation)
    }

    /// Convert a datetime from UTC to local time.
    fn fromutc(vm: &mut Vm, this: &Ref<ZoneInfo>, dt: &Value) -> PyResult<Value> {
        let utc = from_utc_argument(this.as_value(), dt)?;
        let (wall, fold) = this.rules()?.wall(utc.wall_seconds());
        let mut local = utc.shifted((wall - utc.wall_seconds()) * SECOND)?;
        local.fold = fold;
        local.build(vm, &dt.class())
    }

    fn __str__(vm: &mut Vm, this: &Ref<ZoneInfo>) -> Step {
        if this.key.is_none() { vm.start_repr(this.as_value()) } else { vm.start_str(&this.key) }
    }

    fn __repr__(vm: &mut Vm, this: &Ref<ZoneInfo>) -> PyResult<String> {
        let class = this.as_value().type_name();
        Ok(match &this.origin {
            Origin::File(file) if this.key.is_none() => format!("{class}.from_file({file})"),
            _ => format!("{class}(key={})", vm.repr(&this.key)?),
        })
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<ZoneInfo>) -> PyResult<(Value, (Value, bool))> {
        if matches!(this.origin, Origin::File(..)) {
            let class = vm.import_attr("pickle", s!("PicklingError"))?.into_ref::<Type>();
            let message = "Cannot pickle a ZoneInfo file from a file stream.";
            return Err(PyErr::new(class.as_ref().unwrap_or(&exc::TYPE_ERROR), message));
        }
        Ok((vm.get_attr(this.as_value(), s!("_unpickle"))?, (this.key.clone(), matches!(this.origin, Origin::Cache))))
    }

    fn _unpickle(vm: &mut Vm, cls: &Ref<Type>, key: &Value, from_cache: bool) -> PyResult<Value> {
        if from_cache { vm.call(cls.as_value(), std::slice::from_ref(key)) } else { Self::no_cache(vm, cls, key) }
    }
}

#[members(MODULE)]
impl Functions {
    /// No directory is searched until `reset_tzpath` names some.
    #[constant]
    fn TZPATH() -> Ref<Tuple> {
        Tuple::empty()
    }

    /// Set the directories to search before the built-in database. Without any, those of `PYTHONTZPATH`.
    fn reset_tzpath(vm: &mut Vm, #[named] to: Option<&Value>) -> PyResult<()> {
        let roots = match to {
            Some(paths) => {
                let checked = vm.import_attr(PATH_HELPERS, s!("checked"))?;
                vm.call(&checked, std::slice::from_ref(paths))?
            }
            None => roots_of_environment(vm)?.into(),
        };
        *vm.state::<SearchPath>().0.borrow_mut() =
            roots.clone().into_ref::<Tuple>().ok().filter(|roots| !roots.is_empty());
        let module = vm.import_module("zoneinfo")?;
        vm.set_attr(&module, s!("TZPATH"), roots)
    }

    /// Return the set of all the keys.
    fn available_timezones(vm: &mut Vm) -> PyResult<Value> {
        let set = vm.import_attr("builtins", s!("set"))?;
        let all = vm.call(&set, &[Zone::keys().into()])?;
        if let Some(roots) = vm.state::<SearchPath>().roots() {
            let keys = vm.import_attr(PATH_HELPERS, s!("keys"))?;
            let keys = vm.call(&keys, &[roots.into()])?;
            vm.call_method(&all, s!("update"), &[keys])?;
        }
        Ok(all)
    }

    #[constant]
    fn __all__() -> Vec<&'static str> {
        vec![
            "ZoneInfo",
            "reset_tzpath",
            "available_timezones",
            "TZPATH",
            "ZoneInfoNotFoundError",
            "InvalidTZPathWarning",
        ]
    }
}

fn roots_of_environment(vm: &mut Vm) -> PyResult<Ref<Tuple>> {
    let Some(paths) = crate::os::variable(vm, "PYTHONTZPATH")?.filter(|paths| !paths.is_empty()) else {
        return Ok(Tuple::empty());
    };
    vm.charge(paths.byte_len())?;
    reserve(paths.byte_len().saturating_mul(64))?;
    let paths = paths.to_str_lossy();
    let (roots, relative): (Vec<_>, Vec<_>) = paths.split(':').partition(|path| path.starts_with('/'));
    if !relative.is_empty() {
        let message = format!(
            "Invalid paths specified in PYTHONTZPATH environment variable. \
             Paths should be absolute but found the following relative paths:\n    {}",
            relative.join("\n    ")
        );
        vm.warn(&INVALID_PATH, &message)?;
    }
    Tuple::from_items(roots.into_iter().map(Value::from).collect::<Vec<_>>())
}
