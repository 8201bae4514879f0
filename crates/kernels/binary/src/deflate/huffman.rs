//! Prefix codes: choosing their lengths, and the canonical codes that lengths stand for.

/// Each symbol's code, with its first bit lowest as it is sent.
pub fn codes(lengths: &[u8]) -> Vec<u16> {
    let mut next = [0u32; 17];
    lengths.iter().filter(|&&bits| bits > 0).for_each(|&bits| next[usize::from(bits & 15) + 1] += 1);
    (1..17).for_each(|bits| next[bits] = (next[bits - 1] + next[bits]) << 1);
    let assign = |&bits: &u8| {
        let code = &mut next[usize::from(bits & 15)];
        *code += 1;
        ((*code - 1).reverse_bits().unbounded_shr(32 - u32::from(bits & 15))) as u16
    };
    lengths.iter().map(assign).collect()
}

#[derive(Clone, Copy)]
struct Node {
    /// The weight, and then the depth of the subtree.
    rank: (u32, u8),
    id: usize,
}

/// Ties decide between equally good codes, so this heap must sift exactly as zlib's does.
fn sift_down(heap: &mut [Node], mut at: usize) {
    while let Some(left) = heap.get(2 * at + 1) {
        let child = 2 * at + 1 + usize::from(heap.get(2 * at + 2).is_some_and(|right| right.rank <= left.rank));
        if heap[at].rank <= heap[child].rank {
            return;
        }
        heap.swap(at, child);
        at = child;
    }
}

/// Code lengths of at most `limit` bits for symbols with these counts, up to the last symbol that gets a code.
pub fn lengths(counts: &[u32], limit: usize) -> Vec<u8> {
    let used = counts.iter().enumerate().filter(|(_, count)| **count > 0);
    let mut heap: Vec<_> = used.map(|(id, &count)| Node { rank: (count, 0), id }).collect();
    while heap.len() < 2 {
        let id = heap.last().map_or(0, |only| if only.id < 2 { only.id + 1 } else { 0 });
        heap.push(Node { rank: (1, 0), id });
    }
    let symbols = heap.iter().map(|node| node.id + 1).max().unwrap_or(0);
    (0..heap.len() / 2).rev().for_each(|at| sift_down(&mut heap, at));

    // Each node but the root with its parent, the lightest first.
    let mut merged = Vec::new();
    while heap.len() > 1 {
        let least = heap.swap_remove(0);
        sift_down(&mut heap, 0);
        let (next, id) = (heap[0], symbols + merged.len() / 2);
        merged.extend([(least.id, id), (next.id, id)]);
        heap[0] = Node { rank: (least.rank.0 + next.rank.0, least.rank.1.max(next.rank.1) + 1), id };
        sift_down(&mut heap, 0);
    }

    let mut lengths = vec![0u8; symbols + merged.len() / 2];
    let (mut per_length, mut too_deep) = ([0usize; 17], 0usize);
    for &(id, parent) in merged.iter().rev() {
        too_deep += usize::from(usize::from(lengths[parent]) == limit);
        lengths[id] = (lengths[parent] + 1).min(limit as u8);
        per_length[usize::from(lengths[id])] += usize::from(id < symbols);
    }
    if too_deep > 0 {
        // Each round moves a shallow leaf down, to share its place with one that was too deep.
        for _ in 0..too_deep.div_ceil(2) {
            let bits = (1..limit).rfind(|&bits| per_length[bits] > 0).unwrap_or(1);
            per_length[bits] -= 1;
            per_length[bits + 1] += 2;
            per_length[limit] -= 1;
        }
        let longest_first = (1..=limit).rev().flat_map(|bits| std::iter::repeat_n(bits as u8, per_length[bits]));
        let leaves = merged.iter().map(|&(id, _)| id).filter(|&id| id < symbols);
        leaves.zip(longest_first).for_each(|(id, bits)| lengths[id] = bits);
    }
    lengths.truncate(symbols);
    lengths
}

/// For each value of the next `bits` bits, the symbol that they start with and its length; zero if there is none.
pub struct Table {
    entries: Vec<(u16, u8)>,
}

impl Table {
    /// Fails unless the lengths make a complete code. If `lenient`, no code or a single one of one bit will do.
    pub fn new(lengths: &[u8], lenient: bool) -> Option<Table> {
        let bits = lengths.iter().copied().max().filter(|&bits| bits <= 15)?;
        let used: usize = lengths.iter().filter(|&&length| length > 0).map(|length| 1 << (bits - length)).sum();
        if used > 1 << bits || used < 1 << bits && !(bits == 0 || lenient && bits == 1) {
            return None;
        }
        let mut entries = vec![(0, 0); 1 << bits];
        for (symbol, (&length, code)) in
            lengths.iter().zip(codes(lengths)).enumerate().filter(|(_, (length, _))| **length > 0)
        {
            entries
                .iter_mut()
                .skip(code.into())
                .step_by(1 << length)
                .for_each(|entry| *entry = (symbol as u16, length));
        }
        Some(Table { entries })
    }

    #[inline]
    pub fn look_up(&self, bits: u64) -> (usize, u32) {
        let (symbol, length) = self.entries[bits as usize & (self.entries.len() - 1)];
        (symbol.into(), length.into())
    }
}
