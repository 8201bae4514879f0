//! Walking two arrays in step, for loops that see only contiguous bytes.

use crate::array::{BLOCK_BYTES, memory_order};
use crate::prelude::*;

/// Rows of fewer items are gathered, many to a block.
const SHORT_ROW: usize = 32;

/// Takes the bytes of some items, and the place for as many results. It runs no Python code.
type Convert<'a> = &'a mut dyn FnMut(&[u8], &mut [u8]) -> PyResult<()>;

/// One of the arrays, and where the walk has got to.
struct Side {
    cursor: Cursor,
    size: usize,
    has_long_rows: bool,
    block: Vec<u8>,
}

impl Side {
    fn new(array: &Array) -> Self {
        let cursor = array.cursor();
        let has_long_rows = cursor.row_len() >= cursor.left().min(SHORT_ROW);
        Self { cursor, size: array.item_size(), has_long_rows, block: Vec::new() }
    }

    fn is_packed(&self, run: Run) -> bool {
        run.stride == self.size as isize || run.len == 1
    }

    fn read<'a>(&'a mut self, memory: &'a [u8], most: usize) -> &'a [u8] {
        match self.has_long_rows.then(|| self.cursor.run(most)).flatten() {
            Some(run) if self.is_packed(run) => return &memory[run.start..][..run.len * self.size],
            Some(run) => {
                self.block.resize(run.len * self.size, 0);
                run.gather(memory, self.size, &mut self.block);
            }
            None => {
                self.block.resize(most.min(self.cursor.left()) * self.size, 0);
                self.cursor.gather(memory, self.size, &mut self.block);
            }
        }
        &self.block
    }

    /// `input` has items of `size` bytes.
    fn write(&mut self, memory: &mut [u8], mut input: &[u8], size: usize, convert: Convert<'_>) -> PyResult<()> {
        if !self.has_long_rows {
            self.block.resize(input.len() / size * self.size, 0);
            return convert(input, &mut self.block).map(|()| self.cursor.scatter(memory, self.size, &self.block));
        }
        while let Some(run) = self.cursor.run(input.len() / size) {
            let now;
            (now, input) = input.split_at(run.len * size);
            if self.is_packed(run) {
                convert(now, &mut memory[run.start..][..run.len * self.size])?;
            } else {
                self.block.resize(run.len * self.size, 0);
                convert(now, &mut self.block)?;
                run.scatter(memory, self.size, &self.block);
            }
        }
        Ok(())
    }
}

/// Converts all of `from` into `to`. The items of both have some bytes.
pub(super) fn in_blocks(vm: &mut Vm, from: &Array, to: &Array, convert: Convert<'_>) -> PyResult<()> {
    let (bytes, size) = (from.memory().bytes()?, from.item_size());
    let most = (BLOCK_BYTES / size.max(to.item_size())).max(1);
    if to.len() <= most && from.is_contiguous() && to.is_contiguous() {
        vm.charge_bytes(to.len() * (size + to.item_size()))?;
        return to.write_bytes(|places| convert(&bytes[from.extent()], &mut places[to.extent()]))?;
    }
    let axes = memory_order(to.ndim(), &[to]);
    let (mut source, mut target) = (Side::new(&from.permuted(&axes)), Side::new(&to.permuted(&axes)));
    to.write_bytes(|places| {
        while source.cursor.left() > 0 {
            let input = source.read(&bytes, most);
            vm.charge_bytes(input.len() / size * (size + target.size) + 64)?;
            target.write(places, input, size, convert)?;
        }
        Ok(())
    })?
}
