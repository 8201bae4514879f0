//! Turns a parsed pattern into a program.

use crate::byte_set::ByteSet;
use crate::class::{CharSet, Class};
use crate::parse::Parsed;
use crate::program::{Loop, Op, Pc, Program, Run};
use crate::search::Start;
use crate::tree::{Fold, Greed, Node, UNBOUNDED, Width};
use crate::{Budget, Exhausted, Kind, analyze, unicode};

/// How far back an equal class is looked for, so that compiling stays linear.
const SHARED_CLASS_WINDOW: usize = 16;

pub fn compile(parsed: &Parsed, kind: Kind, budget: &mut dyn Budget) -> Result<Program, Exhausted> {
    let groups = parsed.widths.len() - 1;
    let program = Program {
        ops: Vec::with_capacity(16),
        first: Vec::new(),
        classes: Vec::new(),
        literals: Vec::new(),
        groups,
        slots: 2 * (groups + 1),
        start: Start::Anywhere,
        min_length: usize::try_from(parsed.root.width(&parsed.widths).min).unwrap_or(usize::MAX),
    };
    let mut compiler = Compiler { program, sets: Vec::new(), widths: &parsed.widths, kind, budget };
    compiler.node(&parsed.root)?;
    compiler.emit(Op::Match);
    let Compiler { mut program, budget, .. } = compiler;
    budget.reserve(program.heap_size() + program.ops.len() * size_of::<ByteSet>())?;
    analyze::analyze(&mut program, budget)?;
    Ok(program)
}

struct Compiler<'a> {
    program: Program,
    /// The source of each class.
    sets: Vec<CharSet>,
    widths: &'a [Option<Width>],
    kind: Kind,
    budget: &'a mut dyn Budget,
}

impl Compiler<'_> {
    fn here(&self) -> Pc {
        self.program.ops.len() as Pc
    }

    fn emit(&mut self, op: Op) -> Pc {
        self.program.ops.push(op);
        self.here() - 1
    }

    /// Keeps a place for an instruction whose target is not known yet.
    fn placeholder(&mut self) -> Pc {
        self.emit(Op::Jump(0))
    }

    fn patch(&mut self, at: Pc, op: Op) {
        self.program.ops[at as usize] = op;
    }

    fn new_slots(&mut self, count: usize) -> u32 {
        self.program.slots += count;
        (self.program.slots - count) as u32
    }

    fn class(&mut self, set: CharSet) -> Result<u32, Exhausted> {
        let recent = self.sets.iter().rev().take(SHARED_CLASS_WINDOW).position(|known| *known == set);
        if recent.is_none() {
            self.budget.reserve((self.sets.len() + 1) * 2 * size_of::<Class>())?;
            self.program.classes.push(Class::new(set.clone(), self.kind, self.budget)?);
            self.sets.push(set);
        }
        Ok((self.sets.len() - 1 - recent.unwrap_or(0)) as u32)
    }

    fn node(&mut self, node: &Node) -> Result<(), Exhausted> {
        match node {
            Node::Char(..) => self.sequence(std::slice::from_ref(node))?,
            Node::Sequence(items) => self.sequence(items)?,
            Node::Set(set) => {
                let class = self.class(set.clone())?;
                self.emit(Op::Class(class));
            }
            Node::Assert(assertion) => {
                self.emit(Op::Assert(*assertion));
            }
            Node::Alternatives(items) => self.alternatives(items)?,
            Node::Capture(group, body) => {
                let slot = 2 * *group as u32;
                self.emit(Op::Open { slot });
                self.node(body)?;
                self.emit(Op::Close { slot: slot + 1 });
            }
            Node::Repeat { body, min, max, greed } => self.repeat(body, *min, *max, *greed)?,
            Node::Atomic(body) => self.atomic(|this| this.node(body))?,
            &Node::Look { ref body, behind, negated } => {
                let slot = self.new_slots(2);
                let enter = self.placeholder();
                self.node(body)?;
                self.emit(Op::LookLeave { slot, negated });
                self.patch(enter, Op::LookEnter { slot, behind, negated, after: self.here() });
            }
            &Node::Backreference(group, fold) => {
                self.emit(Op::Backreference { slot: 2 * group as u32, fold });
            }
            Node::Conditional { group, yes, no } => {
                let test = self.placeholder();
                self.node(yes)?;
                let skip = self.placeholder();
                self.patch(test, Op::JumpUnlessCaptured { slot: 2 * *group as u32, target: self.here() });
                self.node(no)?;
                self.patch(skip, Op::Jump(self.here()));
            }
        }
        Ok(())
    }

    fn sequence(&mut self, items: &[Node]) -> Result<(), Exhausted> {
        let mut pending = self.program.literals.len();
        for item in items {
            if let Node::Char(code, Fold::None) = *item {
                unicode::push_char(&mut self.program.literals, code, self.kind);
                continue;
            }
            self.flush_literal(pending);
            match *item {
                Node::Char(code, fold) => self.folded_char(code, fold)?,
                _ => self.node(item)?,
            }
            pending = self.program.literals.len();
        }
        self.flush_literal(pending);
        Ok(())
    }

    fn flush_literal(&mut self, start: usize) {
        let op = match self.program.literals[start..] {
            [] => return,
            [byte] => Op::Byte(byte),
            _ => Op::Literal { start: start as u32, end: self.program.literals.len() as u32 },
        };
        self.emit(op);
    }

    fn folded_char(&mut self, code: u32, fold: Fold) -> Result<(), Exhausted> {
        let op = match u8::try_from(code).map(|byte| byte.to_ascii_lowercase()) {
            // Unicode gives i, k and s more cases outside ASCII.
            Ok(letter @ b'a'..=b'z') if fold == Fold::Ascii || !b"iks".contains(&letter) => Op::Letter(letter),
            _ => Op::Class(self.class(CharSet::of(code, fold))?),
        };
        self.emit(op);
        Ok(())
    }

    fn alternatives(&mut self, items: &[Node]) -> Result<(), Exhausted> {
        let Some((last, others)) = items.split_last() else { return Ok(()) };
        let mut exits = Vec::with_capacity(others.len());
        for item in others {
            let split = self.placeholder();
            self.node(item)?;
            exits.push(self.placeholder());
            self.patch(split, Op::Split { preferred: split + 1, other: self.here() });
        }
        self.node(last)?;
        for exit in exits {
            self.patch(exit, Op::Jump(self.here()));
        }
        Ok(())
    }

    fn atomic(&mut self, body: impl FnOnce(&mut Self) -> Result<(), Exhausted>) -> Result<(), Exhausted> {
        let slot = self.new_slots(1);
        self.emit(Op::AtomicEnter { slot });
        body(self)?;
        self.emit(Op::AtomicLeave { slot });
        Ok(())
    }

    fn repeat(&mut self, body: &Node, min: u32, max: u32, greed: Greed) -> Result<(), Exhausted> {
        let set = match *body {
            Node::Char(code, fold) => CharSet::of(code, fold),
            Node::Set(ref set) => set.clone(),
            _ if greed == Greed::Possessive => return self.atomic(|this| this.general_repeat(body, min, max, greed)),
            _ => return self.general_repeat(body, min, max, greed),
        };
        let run = Run { class: self.class(set)?, min, extra: if max == UNBOUNDED { max } else { max - min } };
        self.emit(match greed {
            Greed::Greedy if min != max => Op::GreedyRun(run),
            Greed::Lazy if min != max => Op::LazyRun(run),
            _ => Op::PossessiveRun(run),
        });
        Ok(())
    }

    fn general_repeat(&mut self, body: &Node, min: u32, max: u32, greed: Greed) -> Result<(), Exhausted> {
        let greedy = greed != Greed::Lazy;
        let split = |turn, exit| match greedy {
            true => Op::Split { preferred: turn, other: exit },
            false => Op::Split { preferred: exit, other: turn },
        };
        let enter = self.placeholder();
        let start = self.here();
        // CPython gives back nothing within a turn of a possessive repeat either, even to reach the minimum.
        match greed {
            Greed::Possessive => self.atomic(|this| this.node(body))?,
            _ => self.node(body)?,
        }
        self.budget.charge((self.here() - start) as usize)?;
        // A body that always advances needs neither a count nor a guard against empty turns.
        let endless = min <= 1 && max == UNBOUNDED && body.width(self.widths).min > 0;
        if endless {
            self.emit(split(start, self.here() + 1));
        }
        if endless || (min, max) == (0, 1) {
            self.patch(enter, if min == 0 { split(start, self.here()) } else { Op::Jump(start) });
        } else {
            let slot = self.new_slots(2);
            let turn = self.emit(Op::LoopTurn(Loop { slot, min, max, greedy, body: start }));
            self.patch(enter, Op::LoopEnter { slot, turn });
        }
        Ok(())
    }
}
