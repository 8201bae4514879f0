//! `_xml_tree`: what an `Element` holds, and the methods that programs call most. `_elementtree.py` has the rest.

use montane_vm::prelude::*;

use super::walk::Walk;

module!(pub(super) XML_TREE = ModuleDef::new("_xml_tree"));

/// Most elements lack attributes or children, so each container is made when it is first needed.
#[derive(State)]
pub(super) struct Node {
    pub tag: Slot,
    pub text: Slot,
    pub tail: Slot,
    attrib: Slot<Option<Ref<Dict>>>,
    children: Slot<Option<Ref<List>>>,
}

class!(NODE: Node = ClassDef::new("_xml_tree.Node").subclassable().weak());

impl Node {
    pub fn of_class(class: &Ref<Type>, tag: Value, attrib: Option<Ref<Dict>>) -> PyResult<Ref<Self>> {
        if !class.is_subclass(&NODE) {
            return Err(type_error!("{} is not a class of elements", class.message_name()));
        }
        let (tag, text, tail) = (Slot::new(tag), Slot::new(Value::none()), Slot::new(Value::none()));
        Ref::with_class(class, Self { tag, text, tail, attrib: Slot::new(attrib), children: Slot::new(None) })
    }

    pub fn adopt(&self, child: &Ref<Self>) -> PyResult<()> {
        made(&self.children, List::empty).push(child.to_value())
    }

    fn len(&self) -> usize {
        self.children.get().map_or(0, |children| children.len())
    }

    pub fn child(&self, index: usize) -> Option<Ref<Self>> {
        self.children.get()?.get(index)?.into_ref().ok()
    }

    pub fn has_tag(&self, vm: &mut Vm, tag: &Value) -> PyResult<bool> {
        vm.eq(&self.tag.get(), tag)
    }

    /// The first child from `start` on that has the tag, and the position after it.
    fn next_tagged(&self, vm: &mut Vm, tag: &Value, mut start: usize) -> PyResult<Option<(Ref<Self>, usize)>> {
        while let Some(child) = self.child(start) {
            vm.charge(1)?;
            start += 1;
            if child.has_tag(vm, tag)? {
                return Ok(Some((child, start)));
            }
        }
        Ok(None)
    }
}

fn made<T: Payload>(slot: &Slot<Option<Ref<T>>>, make: impl FnOnce() -> Ref<T>) -> Ref<T> {
    slot.get().unwrap_or_else(|| {
        let container = make();
        slot.set(Some(container.clone()));
        container
    })
}

fn element_argument<'a>(value: &'a Value, which: &str) -> PyResult<&'a Ref<Node>> {
    let refused = || type_error!("{which} must be xml.etree.ElementTree.Element, not {}", value.type_name());
    value.downcast().ok_or_else(refused)
}

fn attrib_argument<'a>(value: &'a Value, which: &str) -> PyResult<&'a Ref<Dict>> {
    let kind = || if value.is_none() { "None".into() } else { value.type_name().to_string() };
    value.downcast().ok_or_else(|| type_error!("{which} must be dict, not {}", kind()))
}

/// A copy of `given`, or else of the keyword `attrib`, with the other keywords added.
fn gather(vm: &mut Vm, given: Option<&Ref<Dict>>, extra: Keywords<'_>) -> PyResult<Option<Ref<Dict>>> {
    let named = extra.get("attrib").filter(|_| given.is_none()).map(|it| attrib_argument(it, "attrib")).transpose()?;
    if extra.is_empty() && given.is_none_or(|given| given.is_empty()) {
        return Ok(None);
    }
    let attrib = Dict::empty();
    given.or(named).map_or(Ok(()), |first| attrib.merge(vm, first))?;
    for (name, value) in extra.iter().filter(|(name, _)| named.is_none() || name.as_bytes() != b"attrib") {
        attrib.set_name(name, value.clone())?;
    }
    Ok(Some(attrib))
}

/// Whether `path` names children by their whole tag, so that it needs no `ElementPath`.
fn is_plain_tag(vm: &mut Vm, path: &Value, namespaces: Option<&Value>) -> PyResult<bool> {
    let Some(text) = path.exact::<Str>().filter(|_| namespaces.is_none()).map(|path| path.as_bytes()) else {
        return Ok(false);
    };
    vm.charge_bytes(text.len())?;
    let local = match text {
        [b'{', b'}', ..] | [b'{', b'*', b'}', ..] => return Ok(false),
        [b'{', ..] => &text[memchr::memchr(b'}', text).unwrap_or(0)..],
        _ => text,
    };
    Ok(!local.iter().any(|byte| matches!(byte, b'/' | b'*' | b'[' | b'@' | b'.')))
}

fn follow_path(vm: &mut Vm, function: &Ref<Str>, args: &[Value]) -> Step {
    let function = vm.import_attr("xml.etree.ElementPath", function)?;
    vm.start_call(&function, args)
}

fn kept<T>(value: Given<T>) -> PyResult<T> {
    value.0.ok_or_else(|| error!(exc::ATTRIBUTE_ERROR, "can't delete element attribute"))
}

#[members(NODE)]
impl NodeMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Node>> {
        Node::of_class(cls, Value::none(), None)
    }

    fn __init__(vm: &mut Vm, this: &Ref<Node>, #[rest] args: &[Value], #[kwargs] extra: Keywords<'_>) -> PyResult<()> {
        let (tag, attrib) = match args {
            [] => return Err(type_error!("Element() takes at least 1 argument (0 given)")),
            [tag] => (tag, None),
            [tag, attrib] => (tag, Some(attrib_argument(attrib, "Element() argument 2")?)),
            _ => return Err(type_error!("Element() takes at most 2 arguments ({} given)", args.len())),
        };
        this.attrib.set(gather(vm, attrib, extra)?);
        this.tag.set(tag.clone());
        this.text.set(Value::none());
        this.tail.set(Value::none());
        Ok(())
    }

    #[getter]
    fn tag(this: &Ref<Node>) -> Value {
        this.tag.get()
    }

    #[setter]
    fn set_tag(this: &Ref<Node>, value: Given<Value>) -> PyResult<()> {
        kept(value).map(|value| this.tag.set(value))
    }

    #[getter]
    fn text(this: &Ref<Node>) -> Value {
        this.text.get()
    }

    #[setter]
    fn set_text(this: &Ref<Node>, value: Given<Value>) -> PyResult<()> {
        kept(value).map(|value| this.text.set(value))
    }

    #[getter]
    fn tail(this: &Ref<Node>) -> Value {
        this.tail.get()
    }

    #[setter]
    fn set_tail(this: &Ref<Node>, value: Given<Value>) -> PyResult<()> {
        kept(value).map(|value| this.tail.set(value))
    }

    #[getter]
    fn attrib(this: &Ref<Node>) -> Ref<Dict> {
        made(&this.attrib, Dict::empty)
    }

    #[setter]
    fn set_attrib(this: &Ref<Node>, value: Given<&Value>) -> PyResult<()> {
        attrib_argument(kept(value)?, "attrib").map(|attrib| this.attrib.set(Some(attrib.clone())))
    }

    #[getter]
    fn _children(this: &Ref<Node>) -> Ref<List> {
        made(&this.children, List::empty)
    }

    fn __len__(this: &Ref<Node>) -> usize {
        this.len()
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Node>, key: &Value) -> PyResult<Value> {
        if key.exact::<Slice>().is_some() {
            return vm.get_item(Self::_children(this).as_value(), key);
        }
        let index = sequence::index_sized(vm, key, &exc::INDEX_ERROR)?;
        let index = index.ok_or_else(|| type_error!("element indices must be integers"))?;
        let child = sequence::position(index, this.len()).and_then(|index| this.child(index));
        child.map(Value::from).ok_or_else(|| index_error!("child index out of range"))
    }

    fn append(this: &Ref<Node>, subelement: &Value) -> PyResult<()> {
        this.adopt(element_argument(subelement, "append() argument 1")?)
    }

    fn clear(this: &Ref<Node>) {
        this.text.set(Value::none());
        this.tail.set(Value::none());
        this.attrib.set(None);
        this.children.set(None);
    }

    fn get(vm: &mut Vm, this: &Ref<Node>, #[named] key: &Value, #[named] default: Option<Value>) -> PyResult<Value> {
        Ok(this.attrib.get().map_or(Ok(None), |attrib| attrib.get(vm, key))?.or(default).into())
    }

    fn set(vm: &mut Vm, this: &Ref<Node>, key: &Value, value: Value) -> PyResult<()> {
        Self::attrib(this).set(vm, key, value)
    }

    fn keys(vm: &mut Vm, this: &Ref<Node>) -> PyResult<Ref<List>> {
        listed(vm, this, |key, _| key.clone())
    }

    fn items(vm: &mut Vm, this: &Ref<Node>) -> PyResult<Ref<List>> {
        listed(vm, this, |key, value| tuple![key, value].into())
    }

    fn find(vm: &mut Vm, this: &Ref<Node>, #[named] path: &Value, #[named] namespaces: Option<&Value>) -> Step {
        if !is_plain_tag(vm, path, namespaces)? {
            return follow_path(vm, s!("find"), &[this.to_value(), path.clone(), namespaces.cloned().into()]);
        }
        Ok(Flow::ready(this.next_tagged(vm, path, 0)?.map(|(child, _)| child)))
    }

    fn findtext(
        vm: &mut Vm,
        this: &Ref<Node>,
        #[named] path: &Value,
        #[named] default: Option<Value>,
        #[named] namespaces: Option<&Value>,
    ) -> Step {
        if !is_plain_tag(vm, path, namespaces)? {
            let args = [this.to_value(), path.clone(), default.into(), namespaces.cloned().into()];
            return follow_path(vm, s!("findtext"), &args);
        }
        let text = this.next_tagged(vm, path, 0)?.map(|(child, _)| child.text.get());
        Ok(Flow::ready(text.map(|text| if text.is_none() { Str::empty().into() } else { text }).or(default)))
    }

    fn findall(vm: &mut Vm, this: &Ref<Node>, #[named] path: &Value, #[named] namespaces: Option<&Value>) -> Step {
        if !is_plain_tag(vm, path, namespaces)? {
            return follow_path(vm, s!("findall"), &[this.to_value(), path.clone(), namespaces.cloned().into()]);
        }
        let (found, mut start) = (List::empty(), 0);
        while let Some((child, next)) = this.next_tagged(vm, path, start)? {
            found.push(child.into())?;
            start = next;
        }
        Ok(Flow::ready(found))
    }

    fn iter(this: &Ref<Node>, #[named] tag: Option<Value>) -> Ref<Walk> {
        let is_wildcard = |tag: &Value| tag.downcast::<Str>().is_some_and(|tag| tag.as_bytes() == b"*");
        Walk::new(this, tag.filter(|tag| !is_wildcard(tag)), false)
    }

    fn itertext(this: &Ref<Node>) -> Ref<Walk> {
        Walk::new(this, None, true)
    }
}

fn listed(vm: &mut Vm, node: &Node, item: impl Fn(&Value, &Value) -> Value) -> PyResult<Ref<List>> {
    let mut items = HeapVec::new();
    if let Some(attrib) = node.attrib.get() {
        vm.charge_items(attrib.len())?;
        attrib.table().iter().try_for_each(|(key, value)| items.add(item(key, value)))?;
    }
    Ok(List::from_vec(items))
}

#[members(XML_TREE)]
impl Functions {
    #[name("SubElement")]
    fn sub_element(
        vm: &mut Vm,
        parent: &Value,
        tag: Value,
        attrib: Given<&Value>,
        #[kwargs] extra: Keywords<'_>,
    ) -> PyResult<Ref<Node>> {
        let parent = element_argument(parent, "SubElement() argument 1")?;
        let attrib = attrib.0.map(|attrib| attrib_argument(attrib, "SubElement() argument 3")).transpose()?;
        let child = Node::of_class(&element_class(vm)?, tag, gather(vm, attrib, extra)?)?;
        parent.adopt(&child).map(|()| child)
    }
}

pub(super) fn element_class(vm: &mut Vm) -> PyResult<Ref<Type>> {
    let class = vm.import_attr("_elementtree", s!("Element"))?;
    class.into_ref().map_err(|other| type_error!("Element must be a class, not {}", other.type_name()))
}
