//! The instruction list: labels, reachability, which locals are surely bound, and exception tables.

use montane_bytecode::{Code, Handler, Handling, Instr, Label, Reg, Span};

/// The locals that are bound on every path to a point, one bit for each of the first registers,
/// or `None` if no path leads there.
pub type Bound = Option<u128>;

/// What an exception meets in a run of instructions.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Region {
    pub handler: Option<(Label, Reg)>,
    pub handling: Option<Reg>,
}

#[derive(Default)]
pub struct Flow {
    pub span: Span,
    pub bound: Bound,
    /// The locals that something may unbind.
    pub deletable: u128,
    instrs: Vec<Instr>,
    spans: Vec<Span>,
    /// Until `finish`, a `Label` is an index into this list of positions.
    labels: Vec<(u32, Bound)>,
    /// The position of the last label that is jumped to.
    last_target: usize,
    /// Where each region starts.
    regions: Vec<(u32, Region)>,
}

/// The bit of a local, or none if it is not tracked.
pub fn bit(reg: Reg) -> u128 {
    1u128.checked_shl(reg.0).unwrap_or(0)
}

fn meet(a: Bound, b: Bound) -> Bound {
    a.zip(b).map(|(a, b)| a & b).or(a).or(b)
}

fn target(instr: &mut Instr) -> Option<&mut Label> {
    match instr {
        Instr::Jump { target }
        | Instr::JumpIf { target, .. }
        | Instr::ForIter { body: target, .. }
        | Instr::LoadNamespace { found: target, .. }
        | Instr::JumpUnlessCaught { target, .. }
        | Instr::JumpUnlessShape { target, .. }
        | Instr::MatchKeys { target, .. }
        | Instr::MatchClass { target, .. } => Some(target),
        _ => None,
    }
}

impl Flow {
    pub fn new(source_len: usize) -> Self {
        let expected = source_len / 12;
        Self {
            bound: Some(0),
            instrs: Vec::with_capacity(expected),
            spans: Vec::with_capacity(expected),
            ..Self::default()
        }
    }

    /// Appends an instruction, unless nothing reaches it.
    pub fn emit(&mut self, mut instr: Instr) {
        if self.bound.is_none() {
            return;
        }
        if let Some(label) = target(&mut instr) {
            let (_, bound) = &mut self.labels[label.0 as usize];
            *bound = meet(*bound, self.bound);
        }
        if !instr.falls_through() {
            self.bound = None;
        }
        self.instrs.push(instr);
        self.spans.push(self.span);
    }

    pub fn is_empty(&self) -> bool {
        self.instrs.is_empty()
    }

    pub fn jump(&mut self, target: Label) {
        self.emit(Instr::Jump { target });
    }

    pub fn label(&mut self) -> Label {
        self.label_with(None)
    }

    fn label_with(&mut self, bound: Bound) -> Label {
        self.labels.push((0, bound));
        Label(self.labels.len() as u32 - 1)
    }

    /// A label for a loop head or handler, which code that is not written yet will reach.
    pub fn reentry_label(&mut self) -> Label {
        self.label_with(self.bound.map(|bound| bound & !self.deletable))
    }

    pub fn is_reached(&self, label: Label) -> bool {
        self.labels[label.0 as usize].1.is_some()
    }

    pub fn bind(&mut self, label: Label) {
        if !self.is_reached(label) {
            return;
        }
        if self.ends_with_jump_to(label) || self.bypass_last_jump(label) {
            self.instrs.pop();
            self.spans.pop();
            let end = self.instrs.len() as u32;
            self.regions.iter_mut().rev().take_while(|(start, _)| *start > end).for_each(|(start, _)| *start = end);
        }
        self.last_target = self.instrs.len();
        let (position, bound) = &mut self.labels[label.0 as usize];
        *position = self.last_target as u32;
        self.bound = meet(self.bound, *bound);
    }

    fn ends_with_jump_to(&self, next: Label) -> bool {
        self.last_target < self.instrs.len() && self.instrs.last() == Some(&Instr::Jump { target: next })
    }

    /// Turns round a test that only skips a final jump, which is then needless.
    fn bypass_last_jump(&mut self, next: Label) -> bool {
        match &mut self.instrs[self.last_target..] {
            [.., Instr::JumpIf { when, target, .. }, Instr::Jump { target: far }] if *target == next => {
                (*when, *target) = (!*when, *far);
                true
            }
            _ => false,
        }
    }

    pub fn is_bound(&self, local: Reg) -> bool {
        self.bound.is_none_or(|bound| bound & bit(local) != 0)
    }

    pub fn set_bound(&mut self, local: Reg, is_bound: bool) {
        self.bound = self.bound.map(|bound| if is_bound { bound | bit(local) } else { bound & !bit(local) });
    }

    pub fn region(&self) -> Region {
        self.regions.last().map(|&(_, region)| region).unwrap_or_default()
    }

    pub fn set_region(&mut self, region: Region) {
        self.regions.push((self.instrs.len() as u32, region));
    }

    /// Code that has its instructions and their tables, and nothing else.
    pub fn finish(mut self) -> Code {
        let position = |label: Label| Label(self.labels[label.0 as usize].0);
        self.instrs.iter_mut().filter_map(target).for_each(|label| *label = position(*label));
        let (mut handlers, mut handling) = (Vec::<Handler>::new(), Vec::<Handling>::new());
        let ends = self.regions.iter().skip(1).map(|&(start, _)| start).chain([self.instrs.len() as u32]);
        for (&(start, region), end) in self.regions.iter().zip(ends).filter(|((start, _), end)| start < end) {
            let (start, end) = (Label(start), Label(end));
            if let Some((label, exception)) = region.handler {
                let target = position(label);
                match handlers.last_mut() {
                    Some(last) if (last.end, last.target, last.exception) == (start, target, exception) => {
                        last.end = end
                    }
                    _ => handlers.push(Handler { start, end, target, exception }),
                }
            }
            if let Some(exception) = region.handling {
                match handling.last_mut() {
                    Some(last) if (last.end, last.exception) == (start, exception) => last.end = end,
                    _ => handling.push(Handling { start, end, exception }),
                }
            }
        }
        thread_jumps(&mut self.instrs);
        let (instrs, spans) = (self.instrs.into(), self.spans.into());
        Code { instrs, spans, handlers: handlers.into(), handling: handling.into(), ..Code::default() }
    }
}

/// Sends a jump to a jump straight on, and turns a jump to a return into that return. Later
/// jumps are done first, so one hop is enough.
fn thread_jumps(instrs: &mut [Instr]) {
    for at in (0..instrs.len()).rev() {
        let (Instr::Jump { target: next } | Instr::JumpIf { target: next, .. }) = instrs[at] else { continue };
        match (&instrs[at], &instrs[next.0 as usize]) {
            (Instr::Jump { .. }, &Instr::Return { src }) => instrs[at] = Instr::Return { src },
            (_, &Instr::Jump { target: last }) if next.0 as usize > at => {
                target(&mut instrs[at]).into_iter().for_each(|label| *label = last);
            }
            _ => {}
        }
    }
}
