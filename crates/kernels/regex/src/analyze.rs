//! Finds what lets the matcher skip work: the bytes that can follow each instruction, the runs that never need to
//! give a character back, and the quickest way to find where a match can begin.

use memchr::memmem::Finder;

use crate::byte_set::{ByteSet, END};
use crate::program::{Op, Pc, Program, Run};
use crate::search::{Needle, Start};
use crate::tree::{Assertion, UNBOUNDED};
use crate::{Budget, Exhausted};

pub fn analyze(program: &mut Program, budget: &mut dyn Budget) -> Result<(), Exhausted> {
    program.first = vec![ByteSet::EMPTY; program.ops.len()];
    let has_loops = program.ops.iter().enumerate().any(|(pc, op)| loop_target(pc, op).is_some());
    // The sets only grow, and a pass carries them around one more level of loops.
    loop {
        budget.charge(program.ops.len())?;
        let mut changed = false;
        for pc in (0..program.ops.len()).rev() {
            let first = first_bytes(program, pc);
            changed |= first != std::mem::replace(&mut program.first[pc], first);
        }
        if !(changed && has_loops) {
            break;
        }
    }
    for (op, follow) in program.ops.iter_mut().zip(&program.first[1..]) {
        if let Op::GreedyRun(run) | Op::LazyRun(run) = *op
            && program.classes[run.class as usize].first & *follow == ByteSet::EMPTY
        {
            *op = Op::PossessiveRun(run);
        }
    }
    program.start = start(program);
    Ok(())
}

/// Where the instruction at `pc` can jump back to.
fn loop_target(pc: usize, op: &Op) -> Option<usize> {
    let target = match *op {
        Op::Split { preferred, other } => preferred.min(other),
        Op::LoopTurn(repeat) => repeat.body,
        _ => return None,
    };
    Some(target as usize).filter(|&target| target <= pc)
}

fn first_bytes(program: &Program, pc: usize) -> ByteSet {
    let at = |target: Pc| program.first[target as usize];
    let next = || program.first[pc + 1];
    let byte = |byte: u8| ByteSet::of(usize::from(byte));
    match program.ops[pc] {
        Op::Byte(only) => byte(only),
        Op::Letter(letter) => byte(letter).with_both_cases(),
        Op::Literal { start, .. } => byte(program.literals[start as usize]),
        Op::Class(class) => program.classes[class as usize].first,
        Op::GreedyRun(run) | Op::LazyRun(run) | Op::PossessiveRun(run) => {
            program.classes[run.class as usize].first | if run.min == 0 { next() } else { ByteSet::EMPTY }
        }
        Op::Assert(Assertion::End | Assertion::LineEnd) => next() & (byte(b'\n') | ByteSet::of(END)),
        Op::Assert(Assertion::VeryEnd) => next() & ByteSet::of(END),
        Op::Assert(_) | Op::Open { .. } | Op::Close { .. } | Op::AtomicEnter { .. } => next(),
        Op::Jump(target) => at(target),
        Op::Split { preferred, other } => at(preferred) | at(other),
        Op::LoopEnter { turn, .. } => match program.ops[turn as usize] {
            Op::LoopTurn(repeat) if repeat.min > 0 => next(),
            _ => at(turn),
        },
        Op::LoopTurn(repeat) => at(repeat.body) | next(),
        Op::LookEnter { behind: 0, negated: false, after, .. } => next() & at(after),
        Op::LookEnter { after, .. } => at(after),
        Op::JumpUnlessCaptured { target, .. } => next() | at(target),
        // Leaving an atomic part drops choices, so it must be reached even if what follows it fails.
        Op::AtomicLeave { .. } | Op::LookLeave { .. } | Op::Backreference { .. } | Op::Match => ByteSet::ANYTHING,
    }
}

/// The first instruction from `pc` on that does more than record a group.
fn past_marks(program: &Program, pc: usize) -> usize {
    pc + program.ops[pc..].iter().take_while(|op| matches!(op, Op::Open { .. } | Op::Close { .. })).count()
}

fn start(program: &Program) -> Start {
    let pc = past_marks(program, 0);
    match program.ops[pc] {
        Op::Assert(Assertion::Start) => return Start::Beginning,
        Op::Assert(Assertion::LineStart) => return Start::Lines,
        Op::GreedyRun(run) | Op::LazyRun(run) | Op::PossessiveRun(run) if starts_with_open_run(program, run) => {
            let class = run.class;
            let ends_the_run = program.classes[class as usize].first & program.first[pc + 1] == ByteSet::EMPTY;
            return match needle(program, pc + 1) {
                Some(Needle::Table(_)) | None => Start::Run { class, first: needle(program, 0) },
                Some(_) if !ends_the_run => Start::Run { class, first: needle(program, 0) },
                Some(follow) => Start::RunBefore { class, follow },
            };
        }
        _ => {}
    }
    needle(program, 0).map_or(Start::Anywhere, Start::At)
}

/// Whether failing at the start of a run of this class means failing anywhere within it. It does unless the run is
/// bounded or the rest of the pattern depends on the captures.
fn starts_with_open_run(program: &Program, run: Run) -> bool {
    run.extra == UNBOUNDED
        && !program.ops.iter().any(|op| matches!(op, Op::Backreference { .. } | Op::JumpUnlessCaptured { .. }))
}

/// What the subject must hold where the instruction at `pc` is tried.
fn needle(program: &Program, pc: usize) -> Option<Needle> {
    let first = program.first[pc];
    if first.contains(END) {
        return None;
    }
    let consuming =
        program.ops[pc..].iter().find(|op| !matches!(op, Op::Open { .. } | Op::Close { .. } | Op::Assert(_)));
    if let Some(&Op::Literal { start, end }) = consuming {
        return Some(Needle::Literal(Box::new(Finder::new(program.literal(start..end)).into_owned())));
    }
    let mut bytes = first.bytes();
    Some(match [bytes.next(), bytes.next(), bytes.next(), bytes.next()] {
        [Some(a), None, ..] => Needle::One(a),
        [Some(a), Some(b), None, _] => Needle::Two(a, b),
        [Some(a), Some(b), Some(c), None] => Needle::Three(a, b, c),
        _ => Needle::Table(Box::new(first.table())),
    })
}
