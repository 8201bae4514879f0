//! What programs see of modules.

use super::annotations;
use super::module::MODULE;
use crate::prelude::*;

#[members(MODULE)]
impl ModuleMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Module>> {
        Ref::with_class(cls, Module::with_dict(Dict::empty()))
    }

    fn __init__(this: &Ref<Module>, #[named] name: &Ref<Str>, #[named] doc: Option<Value>) -> PyResult<()> {
        this.dict.set_name(s!("__name__"), name)?;
        this.dict.set_name(s!("__doc__"), doc)?;
        [s!("__package__"), s!("__loader__"), s!("__spec__")].iter().try_for_each(|name| this.dict.set_name(name, ()))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Module>) -> PyResult<String> {
        let name = vm.repr(&this.dict.get_name(s!("__name__")).unwrap_or_else(|| "?".into()))?;
        Ok(match this.dict.get_name(s!("__file__")) {
            Some(file) => format!("<module {name} from {}>", vm.repr(&file)?),
            None if ModuleDef::find(name.to_str_lossy().trim_matches('\'')).is_some() => {
                format!("<module {name} (built-in)>")
            }
            None => format!("<module {name}>"),
        })
    }

    /// Lists what a native module has yet to load without loading it.
    fn __dir__(vm: &mut Vm, this: &Ref<Module>) -> PyResult<Value> {
        if let Some(own) = this.dict.get_name(s!("__dir__")) {
            return vm.call(&own, &[]);
        }
        let names = Dict::empty();
        names.merge(vm, &this.dict)?;
        this.def().into_iter().flat_map(ModuleDef::names).try_for_each(|name| names.set_name(&Str::new(name), ()))?;
        if this.def().is_some() || this.dict.get_name(s!("__file__")).is_some() {
            [s!("__loader__"), s!("__spec__")].iter().try_for_each(|name| names.set_name(name, ()))?;
        }
        Ok(names.table().iter().map(|(name, _)| name).collect::<Vec<_>>().into())
    }

    #[getter]
    fn __dict__(vm: &mut Vm, this: &Ref<Module>) -> PyResult<Ref<Dict>> {
        this.full_dict(vm)
    }

    #[getter]
    fn __annotate__(this: &Ref<Module>) -> Option<Value> {
        this.dict.get_name(s!("__annotate__"))
    }

    #[setter]
    fn set___annotate__(vm: &mut Vm, this: &Ref<Module>, annotate: Given<Value>) -> PyResult<()> {
        let annotate = annotations::assigned_annotate(vm, annotate, "cannot delete __annotate__ attribute")?;
        if annotate.is_some() {
            this.dict.table_mut().remove_name(s!("__annotations__"));
        }
        this.dict.set_name(s!("__annotate__"), annotate)
    }

    #[getter]
    fn __annotations__(vm: &mut Vm, this: &Ref<Module>) -> Step {
        match this.dict.get_name(s!("__annotations__")) {
            Some(known) => Ok(Flow::ready(known)),
            None => annotations::start_evaluate(vm, this.as_value()),
        }
    }

    #[setter]
    fn set___annotations__(this: &Ref<Module>, annotations: Given<Value>) -> PyResult<()> {
        let key = s!("__annotations__");
        match annotations.0 {
            Some(annotations) => this.dict.set_name(key, annotations)?,
            None => drop(this.dict.table_mut().remove_name(key).ok_or_else(|| attribute_error!("{key}"))?),
        }
        this.dict.table_mut().remove_name(s!("__annotate__"));
        Ok(())
    }
}
