//! The memory-hard mixing of scrypt (RFC 7914).

fn salsa(block: &mut [u32; 16]) {
    let mut x = *block;
    for round in 0..8 {
        for lane in 0..4 {
            // Columns and rows take turns, and each starts on the diagonal.
            let at = [0, 1, 2, 3]
                .map(|step| if round % 2 == 0 { (5 * lane + 4 * step) % 16 } else { 4 * lane + (lane + step) % 4 });
            for (step, rotation) in [7, 9, 13, 18].into_iter().enumerate() {
                x[at[(step + 1) % 4]] ^= x[at[step]].wrapping_add(x[at[(step + 3) % 4]]).rotate_left(rotation);
            }
        }
    }
    block.iter_mut().zip(x).for_each(|(word, mixed)| *word = word.wrapping_add(mixed));
}

fn xor(block: &mut [u32; 16], other: &[u32; 16]) {
    block.iter_mut().zip(other).for_each(|(word, other)| *word ^= other);
}

fn mix_blocks(blocks: &mut [[u32; 16]]) {
    let input = blocks.to_vec();
    let mut x = input.last().copied().unwrap_or_default();
    for (at, block) in input.iter().enumerate() {
        xor(&mut x, block);
        salsa(&mut x);
        blocks[at / 2 + at % 2 * input.len() / 2] = x;
    }
}

/// Mixes `data`, a multiple of 128 bytes, through a table `cost` times its size. `cost` is a power of two.
/// `charge` hears of the work, in steps of a few nanoseconds.
pub fn scrypt_mix<E>(data: &mut [u8], cost: usize, mut charge: impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
    let words = |block: &[u8; 64]| std::array::from_fn(|at| u32::from_le_bytes(block.as_chunks().0[at]));
    let mut blocks: Vec<[u32; 16]> = data.as_chunks().0.iter().map(words).collect();
    let mut table = Vec::with_capacity(cost * blocks.len());
    for round in 0..2 * cost {
        charge(8 * blocks.len())?;
        if round < cost {
            table.extend_from_slice(&blocks);
        } else {
            let row = blocks.last().map_or(0, |last| last[0] as usize % cost) * blocks.len();
            blocks.iter_mut().zip(&table[row..]).for_each(|(block, other)| xor(block, other));
        }
        mix_blocks(&mut blocks);
    }
    data.as_chunks_mut().0.iter_mut().zip(blocks.as_flattened()).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    Ok(())
}
