//! The inner loops of ufuncs. They take the aligned bytes of contiguous items, so what drives them is not generic.

mod extremes;
mod folds;
pub mod table;

pub use folds::{Folds, Layout, pairwise_split};

use crate::ops::{Estimate, Faults, Item, Operands, Operation, Rule};

/// As many items of each input as the output has room for.
pub struct Block<'a> {
    pub inputs: &'a [&'a [u8]],
    pub output: &'a mut [u8],
    pub hints: Hints,
}

#[derive(Clone, Copy, Default)]
pub struct Hints {
    /// Whether the last input is one item, repeated, for the whole operation.
    pub last_is_scalar: bool,
    /// Underflow is ignored by default, and costs a second pass to find.
    pub finds_underflow: bool,
}

pub type Map = fn(Block<'_>) -> Faults;

/// One operation on one set of types.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub map: Map,
    /// For the operations that are often used to reduce.
    pub folds: Option<&'static Folds>,
}

impl From<Map> for Kernel {
    fn from(map: Map) -> Self {
        Self { map, folds: None }
    }
}

/// Runs `work`, which must be inlined, with the widest vector instructions that the processor has.
#[inline(always)]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

#[inline(always)]
fn each<Op: Operation<Args>, Args: Operands>(Block { inputs, output, hints }: Block<'_>) -> Faults {
    let results: &mut [Op::Out] = bytemuck::cast_slice_mut(output);
    let slices = Args::slices(inputs, results.len());
    let (mut faults, mut is_suspect, mut index) = (Faults::NONE, false, 0);
    while index < results.len() {
        let args = Args::at(slices, index);
        let result = Op::apply(args);
        results[index] = result;
        faults |= Op::flags(args, result);
        if const { !matches!(Op::RULE, Rule::Quiet) } {
            is_suspect |= !result.is_finite() & !args.has_nan();
        }
        index += 1;
    }
    if const { !matches!(Op::RULE, Rule::Quiet) } && (is_suspect || hints.finds_underflow) {
        faults |= diagnose::<Args, Op::Out>(Op::RULE, inputs, results);
    }
    faults
}

#[cold]
#[inline(never)]
fn diagnose<Args: Operands, Out: Item>(rule: Rule, inputs: &[&[u8]], results: &[Out]) -> Faults {
    let (slices, mut faults) = (Args::slices(inputs, results.len()), Faults::NONE);
    for (index, result) in results.iter().enumerate() {
        if !result.is_finite() || result.is_tiny() {
            faults |= rule.judge(Args::at(slices, index).census(), result.census());
        }
    }
    faults
}

/// A loop that gains nothing from wider vectors.
fn plain<Op: Operation<Args>, Args: Operands>(block: Block<'_>) -> Faults {
    each::<Op, Args>(block)
}

fn vector<Op: Operation<Args>, Args: Operands>(block: Block<'_>) -> Faults {
    vectorized(
        #[inline(always)]
        || each::<Op, Args>(block),
    )
}

/// Estimates every result with vector instructions, and then works out those for which that was no good.
fn estimated<Op: Estimate<Args>, Args: Operands>(block: Block<'_>) -> Faults {
    let can_fuse = cfg!(target_arch = "aarch64")
        || cfg!(target_arch = "x86_64") && !matches!(pulp::Arch::new(), pulp::Arch::Scalar);
    if !can_fuse {
        return plain::<Op, Args>(block);
    }
    let results: &mut [Op::Out] = bytemuck::cast_slice_mut(block.output);
    let (mut usable, mut faults) = ([false; 256], Faults::NONE);
    let slices = Args::slices(block.inputs, results.len());
    for (piece, results) in results.chunks_mut(usable.len()).enumerate() {
        let slices = Args::part(slices, piece * usable.len(), results.len());
        let usable = &mut usable[..results.len()];
        let is_done = vectorized(
            #[inline(always)]
            || estimate_each::<Op, Args>(slices, results, usable),
        );
        for index in (0..if is_done { 0 } else { results.len() }).filter(|&index| !usable[index]) {
            let (result, raised) = Op::checked(Args::at(slices, index));
            (results[index], faults) = (result, faults | raised);
        }
    }
    faults
}

#[inline(always)]
fn estimate_each<Op: Estimate<Args>, Args: Operands>(
    slices: Args::Slices<'_>,
    results: &mut [Op::Out],
    usable: &mut [bool],
) -> bool {
    let (slices, usable) = (Args::part(slices, 0, results.len()), &mut usable[..results.len()]);
    let (mut index, mut are_all_usable) = (0, true);
    while index < results.len() {
        (results[index], usable[index]) = Op::estimate(Args::at(slices, index));
        are_all_usable &= usable[index];
        index += 1;
    }
    are_all_usable
}

/// The loop with its two inputs exchanged: `a > b` is `b < a`.
fn mirrored(map: Map, block: Block<'_>) -> Faults {
    let hints = Hints { last_is_scalar: false, ..block.hints };
    map(Block { inputs: &[block.inputs[1], block.inputs[0]], output: block.output, hints })
}
