//! The values of t-strings, which the library's `string.templatelib` exposes.

use std::cell::Cell;

use montane_vm::prelude::*;

#[derive(State)]
struct Template {
    /// One more than there are interpolations.
    strings: Ref<Tuple>,
    interpolations: Ref<Tuple>,
}

#[derive(State)]
struct Interpolation {
    value: Value,
    expression: Value,
    conversion: Value,
    format_spec: Value,
}

#[derive(State)]
struct TemplateIter {
    template: Ref<Template>,
    /// Strings are at the even places, and interpolations at the odd ones.
    place: Cell<usize>,
}

class!(TEMPLATE: Template = ClassDef::new("string.templatelib.Template").hidden());
class!(INTERPOLATION: Interpolation = ClassDef::new("string.templatelib.Interpolation").hidden());
class!(TEMPLATE_ITER: TemplateIter = ClassDef::new("string.templatelib.TemplateIter").hidden());

impl Template {
    fn from_parts<'a>(vm: &mut Vm, parts: impl Iterator<Item = &'a Value>) -> PyResult<Ref<Self>> {
        let (mut strings, mut interpolations, mut text) = (HeapVec::new(), HeapVec::new(), Vec::new());
        for part in parts {
            vm.charge(1)?;
            if let Some(more) = part.downcast::<Str>() {
                vm.charge_bytes(more.byte_len())?;
                text.add_all(more.as_bytes())?;
            } else if part.downcast::<Interpolation>().is_some() {
                strings.add(new_str(&std::mem::take(&mut text))?.into())?;
                interpolations.add(part.clone())?;
            } else {
                let given = part.type_name();
                return Err(type_error!(
                    "Template.__new__ *args need to be of type 'str' or 'Interpolation', got {given}"
                ));
            }
        }
        strings.add(new_str(&text)?.into())?;
        Ok(Ref::new(Self {
            strings: Tuple::from_slice(&strings)?,
            interpolations: Tuple::from_slice(&interpolations)?,
        }))
    }

    fn part(&self, place: usize) -> Option<&Value> {
        if place.is_multiple_of(2) { &self.strings } else { &self.interpolations }.get(place / 2)
    }

    fn parts(&self) -> impl Iterator<Item = &Value> {
        (0..).map_while(|place| self.part(place))
    }
}

impl Interpolation {
    fn fields(&self) -> Ref<Tuple> {
        tuple![&self.value, &self.expression, &self.conversion, &self.format_spec]
    }
}

#[members(INTRINSICS)]
impl Literals {
    fn build_template(strings: &Ref<Tuple>, interpolations: &Ref<Tuple>) -> Ref<Template> {
        Ref::new(Template { strings: strings.clone(), interpolations: interpolations.clone() })
    }

    fn build_interpolation(
        value: Value,
        expression: Value,
        conversion: Value,
        format_spec: Value,
    ) -> Ref<Interpolation> {
        Ref::new(Interpolation { value, expression, conversion, format_spec })
    }
}

#[members(TEMPLATE)]
impl TemplateMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Template>> {
        if args.has_keywords() {
            return Err(type_error!("Template.__new__ only accepts *args arguments"));
        }
        Template::from_parts(vm, args.values().iter())
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Template>) -> Step {
        let template = s!("Template(strings=%r, interpolations=%r)").as_value();
        vm.start_binary(BinaryOp::Mod, template, &(&this.strings, &this.interpolations).into())
    }

    fn __iter__(this: &Ref<Template>) -> Ref<TemplateIter> {
        Ref::new(TemplateIter { template: this.clone(), place: Cell::new(0) })
    }

    fn __add__(vm: &mut Vm, this: &Ref<Template>, value: &Value) -> PyResult<Ref<Template>> {
        const NAME: &str = "string.templatelib.Template";
        let other = value.downcast::<Template>();
        let other = other
            .ok_or_else(|| type_error!("can only concatenate {NAME} (not \"{}\") to {NAME}", value.type_name()))?;
        Template::from_parts(vm, this.parts().chain(other.parts()))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Template>) -> PyResult<(Value, Value)> {
        Ok((
            vm.import_attr("string.templatelib", s!("_template_unpickle"))?,
            (&this.strings, &this.interpolations).into(),
        ))
    }

    #[getter]
    fn strings(this: &Ref<Template>) -> Ref<Tuple> {
        this.strings.clone()
    }

    #[getter]
    fn interpolations(this: &Ref<Template>) -> Ref<Tuple> {
        this.interpolations.clone()
    }

    #[getter]
    fn values(vm: &mut Vm, this: &Ref<Template>) -> PyResult<Ref<Tuple>> {
        vm.charge_items(this.interpolations.len())?;
        Tuple::from_items(
            this.interpolations.iter().map(|part| part.downcast::<Interpolation>().map(|part| &part.value)),
        )
    }
}

#[members(TEMPLATE_ITER)]
impl TemplateIterMethods {
    fn __next__(this: &Ref<TemplateIter>) -> Option<Value> {
        let parts = std::iter::from_fn(|| this.template.part(this.place.replace(this.place.get().saturating_add(1))));
        parts.into_iter().find(|part| part.downcast::<Str>().is_none_or(|text| !text.is_empty())).cloned()
    }
}

#[members(INTERPOLATION)]
impl InterpolationMethods {
    fn __new__(
        _cls: &Ref<Type>,
        #[named] value: Value,
        #[named]
        #[default(s!(""))]
        expression: &Ref<Str>,
        #[named] conversion: Option<&Ref<Str>>,
        #[named]
        #[default(s!(""))]
        format_spec: &Ref<Str>,
    ) -> PyResult<Ref<Interpolation>> {
        if conversion.is_some_and(|conversion| !matches!(conversion.as_bytes(), b"s" | b"a" | b"r")) {
            return Err(value_error!("Interpolation() argument 'conversion' must be one of 's', 'a' or 'r'"));
        }
        Ok(Literals::build_interpolation(value, expression.into(), conversion.into(), format_spec.into()))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Interpolation>) -> Step {
        vm.start_binary(BinaryOp::Mod, s!("Interpolation(%r, %r, %r, %r)").as_value(), this.fields().as_value())
    }

    fn __reduce__(this: &Ref<Interpolation>) -> (Value, Ref<Tuple>) {
        (INTERPOLATION.to_value(), this.fields())
    }

    #[constant]
    fn __match_args__() -> Ref<Tuple> {
        tuple!["value", "expression", "conversion", "format_spec"]
    }

    #[getter]
    fn value(this: &Ref<Interpolation>) -> Value {
        this.value.clone()
    }

    #[getter]
    fn expression(this: &Ref<Interpolation>) -> Value {
        this.expression.clone()
    }

    #[getter]
    fn conversion(this: &Ref<Interpolation>) -> Value {
        this.conversion.clone()
    }

    #[getter]
    fn format_spec(this: &Ref<Interpolation>) -> Value {
        this.format_spec.clone()
    }
}

iterator!(TEMPLATE_ITER, TemplateIterIsIterable);
class_getitem!(TEMPLATE, TemplateIsGeneric);
class_getitem!(INTERPOLATION, InterpolationIsGeneric);
