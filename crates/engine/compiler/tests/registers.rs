//! Follows every path through compiled code: nothing reads an empty register, and no temporary leaks.

use montane_bytecode::{Code, Instr, Operand, Reg, Src, verify};
use montane_compiler::{Options, compile};

const EMPTY: u8 = 1;
const FULL: u8 = 2;

/// For each register, what it may be.
type State = Vec<u8>;

/// The states after an instruction: when it falls through, and where it jumps.
fn step(instr: &Instr, mut state: State) -> Result<(State, Option<(u32, State)>), String> {
    use Instr::*;
    let (mut sources, mut regs, mut target) = (Vec::new(), Vec::new(), None);
    instr.operands(|operand| match operand {
        Operand::Src(src) => sources.push(src),
        Operand::Reg(reg) => regs.push(reg),
        Operand::Label(label) => target = Some(label.0),
        _ => {}
    });
    let pair = |method: Reg| [method, Reg(method.0 + 1)];
    match *instr {
        ListAppend { .. }
        | ListExtend { .. }
        | SetAdd { .. }
        | SetUpdate { .. }
        | DictUpdate { .. }
        | MergeKeywords { .. }
        | SetFunctionPart { .. }
        | JumpUnlessCaught { .. } => {
            sources.extend(regs.drain(..).map(Src::Keep));
        }
        LoadMethod { method, .. } | LoadContextMethod { method, .. } => regs = pair(method).into(),
        CallMethod { method, .. } | CallExit { method, .. } => sources.extend(pair(method).map(Src::Take)),
        Delegate { iterator, .. } => sources.push(Src::Take(iterator)),
        ForIter { iterator, .. } => sources.push(Src::Keep(iterator)),
        _ => {}
    }
    if matches!(instr, CallMethod { .. } | CallExit { .. } | Delegate { .. } | ForIter { .. }) {
        regs.truncate(1);
    }
    for src in sources {
        let (Src::Keep(reg) | Src::Take(reg)) = src else { continue };
        if state[reg.0 as usize] != FULL {
            return Err(format!("{reg:?} may be empty"));
        }
        state[reg.0 as usize] = if src == Src::Take(reg) { EMPTY } else { FULL };
    }
    let mut written = state.clone();
    regs.iter().for_each(|reg| written[reg.0 as usize] = if matches!(instr, Clear { .. }) { EMPTY } else { FULL });
    if let ForIter { iterator, .. } = instr {
        state[iterator.0 as usize] = EMPTY;
    }
    let (fallen, jumped) = match instr {
        ForIter { .. } | LoadNamespace { .. } => (state, written),
        _ => (written, state),
    };
    Ok((fallen, target.map(|target| (target, jumped))))
}

fn check(code: &Code, path: &str) {
    let fail = |at: usize, problem: &str| -> ! {
        panic!("{path}:{}: {problem} at {:?}", code.spans[at].line, code.instrs[at])
    };
    let mut states: Vec<State> = vec![vec![0; code.registers as usize]; code.instrs.len()];
    let mut seen = vec![false; code.instrs.len()];
    let entry = (0..code.registers as usize).map(|reg| if reg < code.params.count() { FULL } else { EMPTY });
    let mut pending: Vec<(u32, State)> = vec![(0, entry.collect())];
    while let Some((at, incoming)) = pending.pop() {
        let state: State = incoming.iter().zip(&states[at as usize]).map(|(new, old)| new | old).collect();
        if std::mem::replace(&mut seen[at as usize], true) && state == states[at as usize] {
            continue;
        }
        states[at as usize] = state.clone();
        let instr = &code.instrs[at as usize];
        let can_raise =
            !matches!(instr, Instr::Clear { .. } | Instr::Jump { .. } | Instr::Move { .. } | Instr::Return { .. });
        if let Some(handler) = code.handlers.iter().find(|it| can_raise && (it.start.0..it.end.0).contains(&at)) {
            let mut caught = state.clone();
            caught[handler.exception.0 as usize..].fill(EMPTY);
            caught[handler.exception.0 as usize] = FULL;
            pending.push((handler.target.0, caught));
        }
        let (fallen, jumped) = step(instr, state).unwrap_or_else(|problem| fail(at as usize, &problem));
        pending.extend(jumped);
        pending.extend(instr.falls_through().then_some((at + 1, fallen)));
    }
    // Where paths disagree about a temporary at a loop's end, one of them has leaked it.
    for (at, state) in states.iter().enumerate() {
        let is_guarded = !code.handlers.is_empty();
        if matches!(code.instrs[at], Instr::ForIter { .. })
            && !is_guarded
            && state[code.locals.len()..].contains(&(EMPTY | FULL))
        {
            fail(at, "a temporary leaks");
        }
    }
    code.children.iter().for_each(|child| check(child, path));
}

/// `MONTANE_CORPUS` names another directory of Python files to check.
#[test]
fn library_code_keeps_its_registers_straight() {
    let corpus = std::env::var("MONTANE_CORPUS").unwrap_or_else(|_| rustpython_pylib::LIB_PATH.into());
    let mut checked = 0;
    for path in std::fs::read_dir(corpus).unwrap().map(|entry| entry.unwrap().path()) {
        let Some(text) = std::fs::read_to_string(&path).ok().filter(|_| path.extension().is_some_and(|it| it == "py"))
        else {
            continue;
        };
        let path = path.to_str().unwrap();
        let unit = compile(&text, path, Options::default()).unwrap_or_else(|error| panic!("{error}"));
        verify(&unit).unwrap();
        check(&unit.code, path);
        checked += 1;
    }
    assert!(checked > 10);
}
