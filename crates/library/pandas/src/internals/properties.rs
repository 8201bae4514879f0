//! `pandas._libs.properties`: two descriptors that nearly every operation on a frame goes through.

use montane_numpy::prelude::*;

module!(pub PROPERTIES = ModuleDef::new("pandas._libs.properties"));

/// A property whose value is kept in the dict `_cache` of the instance.
#[derive(State)]
#[state(name = "pandas.CachedProperty")]
struct CachedProperty {
    getter: Value,
    name: Ref<Str>,
    doc: Slot<Value>,
}

class!(CACHED: CachedProperty = ClassDef::new("pandas._libs.properties.CachedProperty"));

#[derive(State)]
#[state(name = "pandas.KeepInCache")]
struct Keep {
    cache: Ref<Dict>,
    name: Ref<Str>,
}

resumable!(Keep, "pandas.cache_readonly");

impl Sequel for Keep {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let value = outcome?.value();
        self.cache.set_name(&self.name, &value).map(|()| Flow::ready(value))
    }
}

#[inline]
fn cache_of(vm: &mut Vm, instance: &Value) -> PyResult<Ref<Dict>> {
    let known = match instance.instance_attr(s!("_cache")) {
        None => vm.find_attr(instance, s!("_cache"))?,
        known => known,
    };
    if let Some(Ok(cache)) = known.map(Value::into_ref) {
        return Ok(cache);
    }
    let cache = Dict::empty();
    vm.set_attr(instance, s!("_cache"), &cache).map(|()| cache)
}

#[members(PROPERTIES)]
impl Aliases {
    #[constant]
    fn cache_readonly() -> Value {
        CACHED.to_value()
    }
}

#[members(CACHED)]
impl CachedMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, fget: Value) -> PyResult<Ref<CachedProperty>> {
        let name = vm.get_attr(&fget, s!("__name__"))?;
        let (name, doc) = (attribute_name(&name)?.clone(), Slot::new(Value::none()));
        Ok(Ref::new(CachedProperty { getter: fget, name, doc }))
    }

    fn __get__(vm: &mut Vm, this: &Ref<CachedProperty>, instance: Option<&Value>, _owner: Option<&Value>) -> Step {
        let Some(instance) = instance else { return Ok(Flow::ready(this)) };
        let cache = cache_of(vm, instance)?;
        if let Some(value) = cache.get_name(&this.name) {
            return Ok(Flow::ready(value));
        }
        let step = vm.start_call(&this.getter, std::slice::from_ref(instance));
        vm.then(step, Keep { cache, name: this.name.clone() })
    }

    fn __set__(_this: &Ref<CachedProperty>, _instance: &Value, _value: &Value) -> PyResult<()> {
        Err(error!(exc::ATTRIBUTE_ERROR, "Can't set attribute"))
    }

    #[getter]
    fn fget(this: &Ref<CachedProperty>) -> Value {
        this.getter.clone()
    }

    #[getter]
    fn name(this: &Ref<CachedProperty>) -> Ref<Str> {
        this.name.clone()
    }

    /// The getter's is read only when it is asked for, since that decodes it.
    #[getter]
    fn __doc__(vm: &mut Vm, this: &Ref<CachedProperty>) -> PyResult<Value> {
        let doc = this.doc.get();
        if doc.is_none() { vm.find_attr(&this.getter, s!("__doc__")).map(Value::from) } else { Ok(doc) }
    }

    #[setter]
    fn set___doc__(this: &Ref<CachedProperty>, value: Value) {
        this.doc.set(value);
    }
}

/// `df.index` and `df.columns`.
#[derive(State)]
#[state(name = "pandas.AxisProperty")]
struct AxisProperty {
    axis: i64,
    doc: Value,
}

class!(AXIS: AxisProperty = ClassDef::new("pandas._libs.properties.AxisProperty"));

#[members(AXIS)]
impl AxisMethods {
    fn __new__(
        _cls: &Ref<Type>,
        #[named]
        #[default(0)]
        axis: i64,
        #[named] doc: Option<Value>,
    ) -> Ref<AxisProperty> {
        Ref::new(AxisProperty { axis, doc: doc.into() })
    }

    fn __get__(
        vm: &mut Vm,
        this: &Ref<AxisProperty>,
        instance: Option<&Value>,
        _owner: Option<&Value>,
    ) -> PyResult<Value> {
        let Some(instance) = instance else { return Ok(this.to_value()) };
        let manager = instance.instance_attr(s!("_mgr")).map_or_else(|| vm.get_attr(instance, s!("_mgr")), Ok)?;
        let axes = vm.get_attr(&manager, s!("axes"))?;
        match axes.exact::<List>().and_then(|axes| axes.get(this.axis as usize)) {
            Some(axis) => Ok(axis),
            None => vm.get_item(&axes, &this.axis.into()),
        }
    }

    fn __set__(vm: &mut Vm, this: &Ref<AxisProperty>, instance: &Value, value: Value) -> Step {
        vm.start_call_method(instance, s!("_set_axis"), &[this.axis.into(), value])
    }

    #[getter]
    fn axis(this: &Ref<AxisProperty>) -> i64 {
        this.axis
    }

    #[getter]
    fn __doc__(this: &Ref<AxisProperty>) -> Value {
        this.doc.clone()
    }
}
