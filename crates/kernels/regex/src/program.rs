//! The instructions that the matcher runs.

use std::ops::Range;

use crate::byte_set::ByteSet;
use crate::class::Class;
use crate::search::Start;
use crate::tree::{Assertion, Fold};

/// The index of an instruction.
pub type Pc = u32;

/// A repeat of one character class.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub class: u32,
    pub min: u32,
    /// How many more than `min` it may take, or `UNBOUNDED`.
    pub extra: u32,
}

/// A general repeat. Its slot counts the turns, and the next slot holds where the last optional turn began.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub slot: u32,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    pub body: Pc,
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Byte(u8),
    /// A lowercase ASCII letter in either case.
    Letter(u8),
    /// These bytes of `Program::literals`.
    Literal {
        start: u32,
        end: u32,
    },
    Class(u32),
    GreedyRun(Run),
    LazyRun(Run),
    PossessiveRun(Run),
    Assert(Assertion),
    /// Records where a group begins.
    Open {
        slot: u32,
    },
    /// Records where a group ends.
    Close {
        slot: u32,
    },
    Jump(Pc),
    Split {
        preferred: Pc,
        other: Pc,
    },
    /// Resets the slots of a loop and goes to its `LoopTurn`.
    LoopEnter {
        slot: u32,
        turn: Pc,
    },
    /// Follows the body of a loop, and decides between another turn and the next instruction.
    LoopTurn(Loop),
    /// Records the height of the stack.
    AtomicEnter {
        slot: u32,
    },
    /// Forgets the choices above the recorded height.
    AtomicLeave {
        slot: u32,
    },
    /// Records the height of the stack and, in the next slot, the position.
    LookEnter {
        slot: u32,
        behind: u32,
        negated: bool,
        after: Pc,
    },
    LookLeave {
        slot: u32,
        negated: bool,
    },
    Backreference {
        slot: u32,
        fold: Fold,
    },
    JumpUnlessCaptured {
        slot: u32,
        target: Pc,
    },
    Match,
}

pub struct Program {
    pub ops: Vec<Op>,
    /// For each instruction, what must come next in the subject for it to be worth trying.
    pub first: Vec<ByteSet>,
    pub classes: Vec<Class>,
    pub literals: Vec<u8>,
    pub groups: usize,
    /// Two for the whole match and for each group, then those of loops, atomic groups and lookarounds.
    pub slots: usize,
    pub start: Start,
    /// The fewest bytes that a match can have.
    pub min_length: usize,
}

impl Program {
    #[inline(always)]
    pub fn literal(&self, range: Range<u32>) -> &[u8] {
        &self.literals[range.start as usize..range.end as usize]
    }

    /// The most work that can be done between two choices or turns, runs apart.
    pub fn stride_cost(&self) -> usize {
        1 + (self.ops.len() + self.slots) / 8 + self.literals.len() / 64
    }

    pub fn heap_size(&self) -> usize {
        self.ops.capacity() * size_of::<Op>()
            + self.first.len() * size_of::<ByteSet>()
            + self.classes.iter().map(Class::heap_size).sum::<usize>()
            + self.literals.len() * 2
    }
}
