//! The arguments that all the group-by operations share, and the writing of their results.

use montane_frames::group::{Choice, Column, Number, Running, Tallies, Tally};
use montane_frames::pace::{self, Budget};
use montane_frames::time::NAT;
use montane_numpy::prelude::*;

use crate::algos::{ordinals, take_rows};
use crate::column::{Labels, check_dimensions, flags, missing_mask, optional_flags};

/// It comes as a tuple. The matrices have a row for each item or each group.
pub struct Job {
    out: Array,
    /// Gets the size of each group.
    counts: Option<Array>,
    pub values: Array,
    labels: Labels,
    mask: Option<Array>,
    result_mask: Option<Array>,
    /// How many items a group needs to have a result.
    least: i64,
    pub is_time: bool,
    skips_missing: bool,
}

impl FromValue<'_> for Job {
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        let Some([out, counts, values, labels, mask, result_mask, least, is_time, skipna]) =
            value.downcast::<Tuple>().map(|items| &items[..])
        else {
            return Err(site.wrong_type("a tuple of nine", value));
        };
        let this = Self {
            out: FromValue::from_value(vm, out, site)?,
            counts: FromValue::from_value(vm, counts, site)?,
            values: FromValue::from_value(vm, values, site)?,
            labels: FromValue::from_value(vm, labels, site)?,
            mask: FromValue::from_value(vm, mask, site)?,
            result_mask: FromValue::from_value(vm, result_mask, site)?,
            least: vm.to_i64(least)?,
            is_time: vm.truth(is_time)?,
            skips_missing: vm.truth(skipna)?,
        };
        for matrix in
            [Some(&this.values), Some(&this.out), this.mask.as_ref(), this.result_mask.as_ref()].into_iter().flatten()
        {
            check_dimensions(matrix, 2)?;
            pace::same_length(matrix.shape()[1], this.values.shape()[1])?;
        }
        if this.values.shape()[0] != this.labels.len() {
            return Err(value_error!("len(index) != len(labels)"));
        }
        Ok(this)
    }
}

fn column_of(matrix: &Array, index: usize) -> Array {
    matrix.clone().indexed(1, index)
}

impl Job {
    fn groups(&self) -> (&[i64], usize) {
        (&self.labels, self.out.shape()[0])
    }

    fn mask_of(&self, index: usize) -> Option<Array> {
        self.mask.as_ref().map(|mask| column_of(mask, index))
    }

    pub fn is_known<S>(&self, tally: &Tally<S>) -> bool {
        tally.present >= self.least && (self.skips_missing || tally.present == tally.rows)
    }

    fn blank<T: Number>(&self) -> T {
        if self.is_time { T::NAT } else { T::BLANK }
    }

    /// Writes the counts, and flags each group of column `index` for which `is_unknown` holds.
    fn note<S>(
        &self,
        vm: &mut Vm,
        index: usize,
        tallies: &[Tally<S>],
        is_unknown: impl Fn(&Tally<S>) -> bool,
    ) -> PyResult<()> {
        if let Some(counts) = self.counts.as_ref().filter(|_| index == 0) {
            counts.modify(vm, |_, counts: &mut [i64]| {
                counts.iter_mut().zip(tallies).for_each(|(count, tally)| *count = tally.rows);
                Ok(())
            })?;
        }
        let Some(mask) = &self.result_mask else { return Ok(()) };
        column_of(mask, index).reinterpreted(Kind::UInt8)?.modify(vm, |_, flags: &mut [u8]| {
            flags.iter_mut().zip(tallies).for_each(|(flag, tally)| *flag |= u8::from(is_unknown(tally)));
            Ok(())
        })
    }

    pub fn reduce<T: Number + Element>(
        &self,
        vm: &mut Vm,
        reduce: impl Fn(Column<'_, T>, &mut dyn Budget) -> Tallies<T>,
    ) -> PyResult<()> {
        for index in 0..self.values.shape()[1] {
            let values = column_of(&self.values, index).elements::<T>(vm)?;
            let mask = optional_flags(vm, self.mask_of(index).as_ref())?;
            let column = Column::new(&values, self.groups(), mask.as_deref(), self.is_time)?;
            let tallies = vm.metered(|budget| reduce(column, budget))?;
            self.note(vm, index, &tallies, |tally| !self.is_known(tally))?;
            column_of(&self.out, index).modify(vm, |_, out: &mut [T]| {
                let results =
                    tallies.iter().map(|tally| if self.is_known(tally) { tally.result } else { self.blank() });
                out.iter_mut().zip(results).for_each(|(place, result)| *place = result);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The row that is chosen from each group of column `index`.
    fn chosen_rows(&self, vm: &mut Vm, index: usize, choice: Choice) -> PyResult<Vec<Tally<i64>>> {
        let (values, mut mask) = (column_of(&self.values, index), self.mask_of(index));
        let is_by_place = matches!(choice, Choice::Nth(_) | Choice::Last);
        if is_by_place && !self.skips_missing {
            mask = Some(Array::zeros(values.shape(), Kind::Bool)?);
        } else if values.kind() == Kind::Object && mask.is_none() {
            mask = Some(missing_mask(vm, &values, false)?);
        }
        let masked = optional_flags(vm, mask.as_ref())?;
        macro_rules! choose {
            ($items:expr) => {{
                let items = $items;
                let column = Column::new(&items, self.groups(), masked.as_deref(), self.is_time)?;
                vm.metered(|budget| column.choose(budget, choice))
            }};
        }
        match &mask {
            Some(_) if is_by_place => choose!(&*self.labels),
            _ if values.kind().is_float() => choose!(values.elements::<f64>(vm)?),
            Some(mask) => choose!(ordinals(vm, &values, mask)?),
            None => choose!(crate::column::keys(vm, &values)?),
        }
    }

    pub fn choose(&self, vm: &mut Vm, choice: Choice, as_row: bool) -> PyResult<()> {
        let blank = match self.out.kind() {
            _ if self.is_time => Some(Value::int(NAT)),
            kind => kind.is_float().then(|| Value::float(f64::NAN)),
        };
        for index in 0..self.values.shape()[1] {
            let mut tallies = self.chosen_rows(vm, index, choice)?;
            tallies.iter_mut().filter(|tally| !self.is_known(tally)).for_each(|tally| tally.result = -1);
            let mask = self.mask_of(index).map(|mask| flags(vm, &mask)).transpose()?;
            let is_masked =
                |row: i64| mask.as_ref().is_some_and(|mask| mask.get(row as usize).is_some_and(|&flag| flag != 0));
            self.note(vm, index, &tallies, |tally| tally.result < 0 || is_masked(tally.result))?;
            let (out, rows) =
                (column_of(&self.out, index), tallies.iter().map(|tally| tally.result).collect::<Vec<_>>());
            if as_row {
                out.assign(vm, &Array::from_slice(&rows)?)?;
            } else {
                take_rows(vm, &out, &column_of(&self.values, index), &rows, blank.as_ref())?;
            }
        }
        Ok(())
    }

    pub fn accumulate<T: Number + Element>(&self, vm: &mut Vm, running: Running, groups: usize) -> PyResult<()> {
        pace::same_length(self.out.shape()[0], self.labels.len())?;
        for index in 0..self.values.shape()[1] {
            let values = column_of(&self.values, index).elements::<T>(vm)?;
            let mask = optional_flags(vm, self.mask_of(index).as_ref())?;
            let column = Column::new(&values, (&self.labels, groups), mask.as_deref(), self.is_time)?;
            let mut unknown =
                vm.metered(|budget| pace::filled(budget, self.result_mask.as_ref().map_or(0, |_| values.len()), 0u8))?;
            column_of(&self.out, index).modify(vm, |vm, out: &mut [T]| {
                let blank = self.blank();
                let write = |row: usize, result: Option<T>| {
                    out[row] = result.unwrap_or(blank);
                    if let Some(flag) = unknown.get_mut(row) {
                        *flag = result.is_none().into();
                    }
                };
                vm.metered(|budget| column.accumulate(budget, (running, self.skips_missing), write))
            })?;
            if let Some(result_mask) = &self.result_mask {
                column_of(result_mask, index).assign(vm, &Array::from_slice(&unknown)?)?;
            }
        }
        Ok(())
    }
}
