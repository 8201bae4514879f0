//! Runs a program at one position, backtracking on an explicit stack.

use std::ops::Range;

use crate::byte_set::ByteSet;
use crate::program::{Loop, Op, Pc, Program, Run};
use crate::search::{Anchor, Search};
use crate::tree::{Assertion, Fold, UNBOUNDED};
use crate::{Budget, Exhausted, Regex, unicode};

/// The offset recorded for a group that took no part in the match.
pub const UNSET: usize = usize::MAX;

/// Steps are paid in batches of about this many.
const BATCH: usize = 512;
const BYTES_PER_STEP: usize = 16;
/// A stack that grew beyond this many entries is not kept for the next search.
const KEPT_STACK: usize = 256;

#[derive(Clone, Copy)]
enum Entry {
    /// Go on at `pc`.
    Choice { pc: Pc, position: usize },
    /// Give back characters of a greedy run, down to `floor`, and go on at `pc`.
    Shorten { pc: Pc, position: usize, floor: usize },
    /// Take up to `left` more characters for the lazy run at `pc`.
    Lengthen { pc: Pc, position: usize, left: usize },
    /// Take another turn of the lazy loop at `pc`.
    Turn { pc: Pc, position: usize },
    /// Undo a change to a slot and the one after it.
    RestorePair { slot: u32, first: usize, second: usize },
    /// Undo the recording of one end of a group.
    RestoreMark { slot: u32, offset: usize, last_closed: usize },
}

/// The groups of a match.
#[derive(Clone, Copy, Debug)]
pub struct Captures<'a> {
    /// The start and the end of each group, the whole match first, or [`UNSET`].
    pub offsets: &'a [usize],
    /// The group that closed last, or 0.
    pub last_closed: usize,
}

impl Captures<'_> {
    #[inline]
    pub fn span(&self, group: usize) -> Option<Range<usize>> {
        span(self.offsets, group.checked_mul(2)?)
    }
}

#[inline]
fn span(offsets: &[usize], slot: usize) -> Option<Range<usize>> {
    let &[start, end] = offsets.get(slot..)?.first_chunk()?;
    (start <= end && end != UNSET).then_some(start..end)
}

/// The working memory of a search. One that is reused allocates nothing.
#[derive(Default)]
pub struct Matcher {
    stack: Vec<Entry>,
    slots: Vec<usize>,
    groups: usize,
    last_closed: usize,
    unpaid_steps: usize,
}

impl Matcher {
    /// Looks for the first match, whose groups [`Self::captures`] then gives.
    pub fn find(&mut self, regex: &Regex, search: &Search<'_>, budget: &mut dyn Budget) -> Result<bool, Exhausted> {
        let program = &regex.program;
        self.groups = program.groups;
        self.slots.resize(program.slots, UNSET);
        let stride = program.stride_cost();
        let found = match search.multibyte {
            true => Attempts::<true> { state: self, program, search, stride, budget }.search(),
            false => Attempts::<false> { state: self, program, search, stride, budget }.search(),
        };
        if self.stack.capacity() > KEPT_STACK {
            self.stack = Vec::new();
        }
        found
    }

    #[inline]
    pub fn captures(&self) -> Captures<'_> {
        Captures { offsets: self.slots.get(..2 * (self.groups + 1)).unwrap_or_default(), last_closed: self.last_closed }
    }

    #[inline(always)]
    fn undo(&mut self, entry: Entry) {
        match entry {
            Entry::RestorePair { slot, first, second } => self.set_pair(slot, first, second),
            Entry::RestoreMark { slot, offset, last_closed } => {
                self.slots[slot as usize] = offset;
                self.last_closed = last_closed;
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn pair(&self, slot: u32) -> (usize, usize) {
        (self.slots[slot as usize], self.slots[slot as usize + 1])
    }

    #[inline(always)]
    fn set_pair(&mut self, slot: u32, first: usize, second: usize) {
        self.slots[slot as usize] = first;
        self.slots[slot as usize + 1] = second;
    }
}

/// One search in progress.
pub(crate) struct Attempts<'a, const MULTIBYTE: bool> {
    state: &'a mut Matcher,
    pub program: &'a Program,
    pub search: &'a Search<'a>,
    stride: usize,
    budget: &'a mut dyn Budget,
}

impl<const MULTIBYTE: bool> Attempts<'_, MULTIBYTE> {
    #[inline(always)]
    fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.state.unpaid_steps += steps;
        if self.state.unpaid_steps < BATCH {
            return Ok(());
        }
        self.budget.charge(std::mem::take(&mut self.state.unpaid_steps))
    }

    #[inline(always)]
    pub fn spend_on_bytes(&mut self, bytes: usize) -> Result<(), Exhausted> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry) -> Result<(), Exhausted> {
        if self.state.stack.len() == self.state.stack.capacity() {
            self.grow_stack()?;
        }
        self.state.stack.push(entry);
        Ok(())
    }

    #[cold]
    fn grow_stack(&mut self) -> Result<(), Exhausted> {
        let length = self.state.stack.len();
        let more = length.max(32);
        self.budget.reserve((length + more).saturating_mul(size_of::<Entry>()))?;
        self.state.stack.reserve_exact(more);
        Ok(())
    }

    /// With no choice to come back to, a change needs no undoing: the next attempt starts afresh.
    #[inline(always)]
    fn push_undo(&mut self, entry: Entry) -> Result<(), Exhausted> {
        if self.state.stack.is_empty() { Ok(()) } else { self.push(entry) }
    }

    #[inline(always)]
    fn mark(&mut self, slot: u32, position: usize) -> Result<(), Exhausted> {
        let offset = std::mem::replace(&mut self.state.slots[slot as usize], position);
        self.push_undo(Entry::RestoreMark { slot, offset, last_closed: self.state.last_closed })
    }

    #[inline(always)]
    fn change_pair(&mut self, slot: u32, new_first: usize, new_second: usize) -> Result<(), Exhausted> {
        let (first, second) = self.state.pair(slot);
        self.state.set_pair(slot, new_first, new_second);
        self.push_undo(Entry::RestorePair { slot, first, second })
    }

    /// Tries the pattern at `start`.
    pub fn attempt(&mut self, start: usize) -> Result<bool, Exhausted> {
        let (program, subject) = (self.program, self.search.subject);
        let (ops, first) = (program.ops.as_slice(), program.first.as_slice());
        self.spend(self.stride)?;
        self.state.stack.clear();
        self.state.slots[2..].fill(UNSET);
        self.state.last_closed = 0;
        let (mut pc, mut position) = (0, start);
        loop {
            let op = &ops[pc];
            pc += 1;
            // Where the subject is read from next, or `None` if this path fails.
            let next = match *op {
                Op::Byte(byte) => (subject.get(position) == Some(&byte)).then_some(position + 1),
                Op::Letter(letter) => subject.get(position).filter(|&byte| byte | 0x20 == letter).map(|_| position + 1),
                Op::Literal { start, end } => {
                    let literal = program.literal(start..end);
                    let found = subject.get(position..position + literal.len());
                    found
                        .filter(|found| found.iter().zip(literal).all(|(a, b)| a == b))
                        .map(|_| position + literal.len())
                }
                Op::Class(class) => program.classes[class as usize].step::<MULTIBYTE>(subject, position),
                Op::PossessiveRun(run) => self.longest_run(run, position)?.map(|taken| taken.end),
                Op::GreedyRun(run) => match self.longest_run(run, position)? {
                    Some(optional) => self.shorten(pc, optional.end, optional.start)?,
                    None => None,
                },
                Op::LazyRun(run) => match self.shortest_run(run, position)? {
                    Some(position) => self.lengthen(pc - 1, run, position, allowance(run.extra))?,
                    None => None,
                },
                Op::Assert(assertion) => holds::<MULTIBYTE>(assertion, subject, position).then_some(position),
                Op::Open { slot } => {
                    self.mark(slot, position)?;
                    continue;
                }
                Op::Close { slot } => {
                    self.mark(slot, position)?;
                    self.state.last_closed = slot as usize / 2;
                    continue;
                }
                Op::Jump(target) => {
                    pc = target as usize;
                    continue;
                }
                Op::Split { preferred, other } => {
                    if (preferred.min(other) as usize) < pc {
                        self.spend(self.stride)?;
                    }
                    if first[preferred as usize].admits(subject, position) {
                        if first[other as usize].admits(subject, position) {
                            self.push(Entry::Choice { pc: other, position })?;
                        }
                        pc = preferred as usize;
                    } else {
                        pc = other as usize;
                    }
                    continue;
                }
                Op::LoopEnter { slot, turn } => {
                    self.change_pair(slot, 0, UNSET)?;
                    pc = turn as usize;
                    continue;
                }
                Op::LoopTurn(ref repeat) => {
                    pc = self.turn(repeat, pc, position)?;
                    continue;
                }
                Op::Match => {
                    let short = self.search.anchor == Anchor::Both && position != subject.len();
                    if !(short || self.search.must_advance && position == self.search.start) {
                        self.state.set_pair(0, start, position);
                        return Ok(true);
                    }
                    None
                }
                Op::JumpUnlessCaptured { slot, target } => {
                    if span(&self.state.slots, slot as usize).is_none() {
                        pc = target as usize;
                    }
                    continue;
                }
                Op::Backreference { slot, fold } => self.backreference(slot, fold, position)?,
                Op::AtomicEnter { slot } => {
                    self.state.slots[slot as usize] = self.state.stack.len();
                    continue;
                }
                Op::AtomicLeave { slot } => {
                    self.forget_choices(self.state.slots[slot as usize])?;
                    continue;
                }
                Op::LookEnter { slot, behind, negated, after } => {
                    self.enter_look(slot, behind, negated.then_some(after), position)?
                }
                Op::LookLeave { slot, negated } => self.leave_look(slot, negated)?,
            };
            match next {
                Some(next) => position = next,
                None if self.state.stack.is_empty() => return Ok(false),
                None => match self.backtrack()? {
                    Some(resumed) => (pc, position) = resumed,
                    None => return Ok(false),
                },
            }
        }
    }

    /// Undoes changes back to the latest choice, and gives the instruction and position at which to go on.
    fn backtrack(&mut self) -> Result<Option<(usize, usize)>, Exhausted> {
        self.spend(self.stride)?;
        while let Some(entry) = self.state.stack.pop() {
            let subject = self.search.subject;
            let resumed = match entry {
                Entry::Choice { pc, position } => Some((pc as usize, position)),
                Entry::Shorten { pc, position, floor } => {
                    let shorter = unicode::previous_start::<MULTIBYTE>(subject, position).max(floor);
                    self.shorten(pc as usize, shorter, floor)?.map(|position| (pc as usize, position))
                }
                Entry::Lengthen { pc, position, left } => {
                    let Op::LazyRun(run) = self.program.ops[pc as usize] else { continue };
                    let class = &self.program.classes[run.class as usize];
                    let Some(longer) = class.step::<MULTIBYTE>(subject, position) else { continue };
                    self.lengthen(pc as usize, run, longer, left - 1)?.map(|position| (pc as usize + 1, position))
                }
                Entry::Turn { pc, position } => {
                    let Op::LoopTurn(repeat) = self.program.ops[pc as usize] else { continue };
                    self.change_pair(repeat.slot, self.state.pair(repeat.slot).0 + 1, position)?;
                    Some((repeat.body as usize, position))
                }
                Entry::RestorePair { .. } | Entry::RestoreMark { .. } => {
                    self.state.undo(entry);
                    None
                }
            };
            if resumed.is_some() {
                return Ok(resumed);
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn shortest_run(&mut self, run: Run, position: usize) -> Result<Option<usize>, Exhausted> {
        let class = &self.program.classes[run.class as usize];
        Ok(match run.min {
            0 => Some(position),
            1 => class.step::<MULTIBYTE>(self.search.subject, position),
            count => {
                self.spend_on_bytes(self.search.subject.len().min(count as usize))?;
                class.skip_exactly::<MULTIBYTE>(self.search.subject, position, count as usize)
            }
        })
    }

    /// The part of the longest run that lies beyond the minimum.
    #[inline(always)]
    fn longest_run(&mut self, run: Run, position: usize) -> Result<Option<Range<usize>>, Exhausted> {
        let Some(floor) = self.shortest_run(run, position)? else { return Ok(None) };
        let class = &self.program.classes[run.class as usize];
        let end = class.skip_up_to::<MULTIBYTE>(self.search.subject, floor, allowance(run.extra));
        if end - floor >= BYTES_PER_STEP {
            self.spend_on_bytes(end - floor)?;
        }
        Ok(Some(floor..end))
    }

    /// Ends a greedy run at the last place from `end` back to `floor` where the instruction at `pc` can follow.
    #[inline(always)]
    fn shorten(&mut self, pc: usize, end: usize, floor: usize) -> Result<Option<usize>, Exhausted> {
        let (subject, follow) = (self.search.subject, &self.program.first[pc]);
        let mut position = end;
        while position > floor && !follow.admits(subject, position) {
            position = unicode::previous_start::<MULTIBYTE>(subject, position).max(floor);
        }
        if position == floor {
            return Ok(follow.admits(subject, floor).then_some(floor));
        }
        self.push(Entry::Shorten { pc: pc as Pc, position, floor })?;
        Ok(Some(position))
    }

    /// Ends the lazy run at `pc` at the first place from `start` on where the next instruction can follow.
    #[inline]
    fn lengthen(&mut self, pc: usize, run: Run, start: usize, mut left: usize) -> Result<Option<usize>, Exhausted> {
        let (subject, follow) = (self.search.subject, &self.program.first[pc + 1]);
        let class = &self.program.classes[run.class as usize];
        let mut position = start;
        let found = loop {
            if follow.admits(subject, position) {
                break true;
            }
            match class.step::<MULTIBYTE>(subject, position) {
                Some(next) if left > 0 => (position, left) = (next, left - 1),
                _ => break false,
            }
        };
        self.spend_on_bytes(position - start)?;
        if found && left > 0 {
            self.push(Entry::Lengthen { pc: pc as Pc, position, left })?;
        }
        Ok(found.then_some(position))
    }

    /// Gives the instruction to go on with: the body of the loop, or `exit`.
    fn turn(&mut self, repeat: &Loop, exit: usize, position: usize) -> Result<usize, Exhausted> {
        self.spend(self.stride)?;
        let (subject, first) = (self.search.subject, &self.program.first);
        let (turns, last_start) = self.state.pair(repeat.slot);
        if turns < repeat.min as usize {
            self.change_pair(repeat.slot, turns + 1, last_start)?;
            return Ok(repeat.body as usize);
        }
        // An optional turn that matched nothing is the last.
        if turns >= allowance(repeat.max)
            || position == last_start
            || !first[repeat.body as usize].admits(subject, position)
        {
            return Ok(exit);
        }
        if first[exit].admits(subject, position) {
            if !repeat.greedy {
                self.push(Entry::Turn { pc: exit as Pc - 1, position })?;
                return Ok(exit);
            }
            self.push(Entry::Choice { pc: exit as Pc, position })?;
        }
        self.change_pair(repeat.slot, turns + 1, position)?;
        Ok(repeat.body as usize)
    }

    /// Drops the choices above `height`, and keeps what must be undone if an earlier choice is taken.
    fn forget_choices(&mut self, height: usize) -> Result<(), Exhausted> {
        self.spend(self.state.stack.len() - height)?;
        let stack = &mut self.state.stack;
        let mut kept = height;
        if height > 0 {
            for index in height..stack.len() {
                if let entry @ Entry::RestoreMark { .. } = stack[index] {
                    stack[kept] = entry;
                    kept += 1;
                }
            }
        }
        stack.truncate(kept);
        Ok(())
    }

    /// A negative lookaround goes on at `otherwise` when its body fails.
    fn enter_look(
        &mut self,
        slot: u32,
        behind: u32,
        otherwise: Option<Pc>,
        position: usize,
    ) -> Result<Option<usize>, Exhausted> {
        self.state.set_pair(slot, self.state.stack.len(), position);
        if let Some(pc) = otherwise {
            self.push(Entry::Choice { pc, position })?;
        }
        let farthest = position.checked_sub(behind as usize);
        if !MULTIBYTE || farthest.is_none() {
            return Ok(farthest);
        }
        self.spend_on_bytes(behind as usize)?;
        let subject = self.search.subject;
        Ok((0..behind).try_fold(position, |at, _| (at > 0).then(|| unicode::previous_start::<true>(subject, at))))
    }

    fn leave_look(&mut self, slot: u32, negated: bool) -> Result<Option<usize>, Exhausted> {
        let (height, position) = self.state.pair(slot);
        if !negated {
            self.forget_choices(height)?;
            return Ok(Some(position));
        }
        while self.state.stack.len() > height
            && let Some(entry) = self.state.stack.pop()
        {
            self.state.undo(entry);
        }
        Ok(None)
    }

    fn backreference(&mut self, slot: u32, fold: Fold, position: usize) -> Result<Option<usize>, Exhausted> {
        let subject = self.search.subject;
        let Some(captured) = span(&self.state.slots, slot as usize).and_then(|span| subject.get(span)) else {
            return Ok(None);
        };
        self.spend_on_bytes(captured.len())?;
        let end = position + captured.len();
        Ok(match fold {
            Fold::None => subject.get(position..end).filter(|&found| found == captured).map(|_| end),
            Fold::Unicode if MULTIBYTE => unicode::chars(captured).try_fold(position, |at, wanted| {
                let (found, next) = unicode::char_at::<true>(subject, at)?;
                (unicode::lower(found) == unicode::lower(wanted)).then_some(next)
            }),
            _ => subject.get(position..end).filter(|found| found.eq_ignore_ascii_case(captured)).map(|_| end),
        })
    }
}

#[inline(always)]
fn allowance(bound: u32) -> usize {
    if bound == UNBOUNDED { usize::MAX } else { bound as usize }
}

#[inline]
fn holds<const MULTIBYTE: bool>(assertion: Assertion, subject: &[u8], position: usize) -> bool {
    match assertion {
        Assertion::Start => position == 0,
        Assertion::LineStart => position == 0 || subject.get(position - 1) == Some(&b'\n'),
        Assertion::End => matches!(subject.get(position..), Some([] | [b'\n'])),
        Assertion::LineEnd => subject.get(position).is_none_or(|&byte| byte == b'\n'),
        Assertion::VeryEnd => position == subject.len(),
        Assertion::WordBoundary { unicode, wanted } => {
            let word_at = |at| match unicode::char_at::<MULTIBYTE>(subject, at) {
                Some((code @ ..0x80, _)) => ByteSet::WORD.contains(code as usize),
                Some((code, _)) => MULTIBYTE && unicode && unicode::is_alnum(code),
                None => false,
            };
            let word_before = position > 0 && word_at(unicode::previous_start::<MULTIBYTE>(subject, position));
            (word_before != word_at(position)) == wanted
        }
    }
}
