//! `a, *b, c = iterable`

use crate::ops::plain_items;
use crate::prelude::*;

/// Takes the items, but no more than one too many.
#[derive(State)]
struct Gather {
    iterator: Value,
    items: HeapVec<Value>,
    targets: usize,
    star: Option<u32>,
}

resumable!(Gather, "unpack");

impl Routine for Gather {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(item) = cx.next(vm, &self.iterator)? {
            if self.star.is_none() && self.items.len() >= self.targets {
                return Err(value_error!("too many values to unpack (expected {})", self.targets).into());
            }
            self.items.add(item)?;
        }
        Ok(distribute(&self.items, self.targets, self.star)?)
    }
}

/// A tuple with an item for each target.
fn distribute(items: &[Value], targets: usize, star: Option<u32>) -> PyResult<Value> {
    let got = items.len();
    let Some(star) = star.map(|star| star as usize).filter(|&star| star < targets) else {
        let problem = if got < targets { "not enough" } else { "too many" };
        return match got == targets {
            true => Ok(Tuple::from_slice(items)?.into()),
            false => Err(value_error!("{problem} values to unpack (expected {targets}, got {got})")),
        };
    };
    let Some(starred) = (got + 1).checked_sub(targets) else {
        return Err(value_error!("not enough values to unpack (expected at least {}, got {got})", targets - 1));
    };
    let rest = List::from_slice(&items[star..star + starred])?;
    let item = |at: usize| match at.cmp(&star) {
        std::cmp::Ordering::Less => items[at].clone(),
        std::cmp::Ordering::Equal => rest.to_value(),
        std::cmp::Ordering::Greater => items[at + starred - 1].clone(),
    };
    Ok(Tuple::from_fn(targets, item)?.into())
}

impl Vm {
    /// Gives a tuple with an item for each target.
    pub(super) fn start_unpack(&mut self, iterable: Value, targets: usize, star: Option<u32>) -> Step {
        if let Some(tuple) = plain_items(&iterable) {
            self.charge_items(if star.is_some() { tuple.len() } else { 0 })?;
            return distribute(tuple, targets, star).map(Flow::ready);
        }
        if let Some(list) = iterable.exact::<List>() {
            self.charge_items(if star.is_some() { list.len() } else { 0 })?;
            return distribute(&list.items(), targets, star).map(Flow::ready);
        }
        if let Some(got) =
            iterable.exact::<Dict>().map(|dict| dict.len()).filter(|&got| got > targets && star.is_none())
        {
            return Err(value_error!("too many values to unpack (expected {targets}, got {got})"));
        }
        if !self.is_iterable(&iterable) {
            return Err(type_error!("cannot unpack non-iterable {} object", iterable.type_name()));
        }
        let iterator = self.iter(&iterable)?;
        self.run(Gather { iterator, items: HeapVec::with_capacity(targets), targets, star })
    }
}
