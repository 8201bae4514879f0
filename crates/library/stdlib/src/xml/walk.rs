//! Goes through a tree in the order of its document.

use std::cell::{Cell, RefCell};

use montane_vm::prelude::*;

use super::element::Node;

#[derive(State)]
pub(super) struct Walk {
    root: Slot<Option<Ref<Node>>>,
    /// The elements that have been entered, and how many children each has given.
    open: RefCell<HeapVec<(Ref<Node>, Cell<usize>)>>,
    tag: Option<Value>,
    gives_text: bool,
}

class!(WALK: Walk = ClassDef::new("_elementtree._element_iterator").hidden());
iterator!(WALK, WalkIteration);

enum Move {
    Entered(Ref<Node>),
    Left(Ref<Node>),
}

impl Walk {
    pub fn new(root: &Ref<Node>, tag: Option<Value>, gives_text: bool) -> Ref<Self> {
        Ref::new(Self { root: Slot::new(Some(root.clone())), open: RefCell::default(), tag, gives_text })
    }

    /// The root is entered, but never left: its tail is not part of it.
    fn advance(&self) -> PyResult<Option<Move>> {
        let mut open = self.open.borrow_mut();
        let next_child =
            || open.last().and_then(|(node, given)| node.child(given.replace(given.get().wrapping_add(1))));
        let Some(node) = self.root.take().or_else(next_child) else {
            return Ok(open.pop().filter(|_| !open.is_empty()).map(|(node, _)| Move::Left(node)));
        };
        open.add((node.clone(), Cell::new(0))).map(|()| Some(Move::Entered(node)))
    }
}

#[members(WALK)]
impl WalkMethods {
    fn __next__(vm: &mut Vm, this: &Ref<Walk>) -> PyResult<Option<Value>> {
        while let Some(moved) = this.advance()? {
            vm.charge(1)?;
            let text = match moved {
                Move::Entered(node) if !this.gives_text => {
                    if this.tag.as_ref().map_or(Ok(true), |tag| node.has_tag(vm, tag))? {
                        return Ok(Some(node.into()));
                    }
                    continue;
                }
                // The tag of a comment or a processing instruction is a function.
                Move::Entered(node) if node.tag.get().is_none() || node.tag.get().downcast::<Str>().is_some() => {
                    node.text.get()
                }
                Move::Left(node) if this.gives_text => node.tail.get(),
                _ => continue,
            };
            if vm.truth(&text)? {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }
}
