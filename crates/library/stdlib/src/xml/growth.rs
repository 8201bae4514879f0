//! Does the work of ElementTree's own `TreeBuilder` for start tags, end tags and text, without a call for each.
//!
//! The state stays in the builder's attributes, so that its Python methods can take any other event in between.

use montane_formats::xml::Event;
use montane_vm::prelude::*;
use rustc_hash::FxHashMap;

use super::element::{Node, XML_TREE, element_class};
use super::{Described, Events, describe};

/// A document may have any number of names. This many are shared between its elements.
const SHARED_NAMES: usize = 1024;

struct Builder {
    class: Ref<Type>,
    open: Ref<List>,
    data: Ref<List>,
    root: Value,
    last: Value,
    is_tail: bool,
    names: FxHashMap<String, Value>,
}

fn list_attribute(vm: &mut Vm, object: &Value, name: &Ref<Str>) -> PyResult<Ref<List>> {
    vm.get_attr(object, name)?.into_ref().map_err(|other| type_error!("expected a list, not {}", other.type_name()))
}

impl Builder {
    fn read(vm: &mut Vm, builder: &Value) -> PyResult<Self> {
        let is_tail = vm.get_attr(builder, s!("_tail"))?;
        Ok(Self {
            class: element_class(vm)?,
            open: list_attribute(vm, builder, s!("_elem"))?,
            data: list_attribute(vm, builder, s!("_data"))?,
            root: vm.get_attr(builder, s!("_root"))?,
            last: vm.get_attr(builder, s!("_last"))?,
            is_tail: vm.truth(&is_tail)?,
            names: FxHashMap::default(),
        })
    }

    fn write(self, vm: &mut Vm, builder: &Value) -> PyResult<()> {
        vm.set_attr(builder, s!("_root"), self.root)?;
        vm.set_attr(builder, s!("_last"), self.last)?;
        vm.set_attr(builder, s!("_tail"), self.is_tail)
    }

    /// The parser gives `uri}local`.
    fn name(&mut self, name: String) -> PyResult<Value> {
        if let Some(known) = self.names.get(&name) {
            return Ok(known.clone());
        }
        let whole = Value::from(new_str([if name.contains('}') { "{" } else { "" }, &name].concat().as_bytes())?);
        if self.names.len() < SHARED_NAMES && name.len() < SHARED_NAMES {
            self.names.insert(name, whole.clone());
        }
        Ok(whole)
    }

    fn flush(&self, vm: &mut Vm) -> PyResult<()> {
        let text = match self.data.len() {
            0 => return Ok(()),
            1 => self.data.get(0).into(),
            _ => vm.call_method(Str::empty().as_value(), s!("join"), &[self.data.to_value()])?,
        };
        self.data.items_mut().clear();
        if let Some(last) = self.last.downcast::<Node>() {
            if self.is_tail { &last.tail } else { &last.text }.set(text);
        }
        Ok(())
    }

    fn start(&mut self, vm: &mut Vm, name: String, attributes: Vec<(String, String)>) -> PyResult<()> {
        self.flush(vm)?;
        let attrib = (!attributes.is_empty()).then(Dict::empty);
        for ((name, value), attrib) in attributes.into_iter().zip(attrib.iter().cycle()) {
            attrib.set(vm, &self.name(name)?, new_str(value.as_bytes())?.into())?;
        }
        let tag = self.name(name)?;
        let node = Node::of_class(&self.class, tag, attrib)?;
        let parent = self.open.items().last().and_then(|parent| parent.downcast::<Node>()).cloned();
        match parent {
            Some(parent) => parent.adopt(&node)?,
            None if self.root.is_none() => self.root = node.to_value(),
            None => {}
        }
        (self.last, self.is_tail) = (node.into(), false);
        self.open.push(self.last.clone())
    }

    fn end(&mut self, vm: &mut Vm) -> PyResult<()> {
        self.flush(vm)?;
        let node = self.open.items_mut().pop().ok_or_else(|| index_error!("pop from empty stack"))?;
        (self.last, self.is_tail) = (node, true);
        Ok(())
    }
}

#[members(XML_TREE)]
impl Growth {
    /// Builds until the parser has an event of another kind, and returns that. With `report`, elements are
    /// passed to it as the events `start` and `end`, where those are not `None`.
    fn grow(
        vm: &mut Vm,
        events: &Ref<Events>,
        target: &Value,
        report: &Value,
        start: Option<&Value>,
        end: Option<&Value>,
    ) -> PyResult<Option<Described>> {
        let mut builder = Builder::read(vm, target)?;
        let other = loop {
            let reported = match events.next(vm)? {
                Ok(Some(Event::Start { name, attributes })) => builder.start(vm, name, attributes).map(|()| start)?,
                Ok(Some(Event::End { .. })) => builder.end(vm).map(|()| end)?,
                Ok(Some(Event::Text(text))) => builder.data.push(new_str(text.as_bytes())?.into()).map(|()| None)?,
                Ok(Some(Event::StartCdata | Event::EndCdata)) => None,
                other => break other,
            };
            if let Some(kind) = reported {
                vm.call(report, &[tuple![kind, &builder.last].into()])?;
            }
        };
        builder.write(vm, target)?;
        describe(other)
    }
}
