//! Cassowary: linear constraints, some of which must hold while the others hold as nearly as their strengths allow.
//!
//! Rows are kept in the order of their symbols, so a system with many solutions gets the same one on every run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::metered::{Budget, Error, Result};

/// The strength of a constraint that must hold.
pub const REQUIRED: f64 = 1_001_001_000.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Kind {
    /// One of the caller's variables, which alone can be negative.
    External,
    Slack,
    Error,
    /// It is zero, and only marks a required equality.
    Dummy,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Symbol(u64, Kind);

impl Symbol {
    fn can_pivot(self) -> bool {
        matches!(self.1, Kind::Slack | Kind::Error)
    }
}

fn is_zero(number: f64) -> bool {
    number.abs() < 1e-8
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Row {
    constant: f64,
    cells: BTreeMap<Symbol, f64>,
}

impl Row {
    fn coefficient(&self, symbol: Symbol) -> f64 {
        self.cells.get(&symbol).copied().unwrap_or(0.0)
    }

    fn add(&mut self, symbol: Symbol, coefficient: f64) {
        let cell = self.cells.entry(symbol).or_default();
        *cell += coefficient;
        if is_zero(*cell) {
            self.cells.remove(&symbol);
        }
    }

    fn add_row(&mut self, other: &Self, factor: f64) {
        self.constant += other.constant * factor;
        other.cells.iter().for_each(|(&symbol, coefficient)| self.add(symbol, coefficient * factor));
    }

    fn scale(&mut self, factor: f64) {
        self.constant *= factor;
        self.cells.values_mut().for_each(|coefficient| *coefficient *= factor);
    }

    /// Turns `0 = row` into `symbol = row`.
    fn solve_for(&mut self, symbol: Symbol) {
        let coefficient = self.cells.remove(&symbol).unwrap_or(1.0);
        self.scale(-1.0 / coefficient);
    }

    /// Says whether the symbol was there.
    fn substitute(&mut self, symbol: Symbol, row: &Self) -> bool {
        self.cells.remove(&symbol).inspect(|&factor| self.add_row(row, factor)).is_some()
    }
}

/// How an expression stands to zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    AtMost,
    Equal,
    AtLeast,
}

/// What a solver knows a constraint by.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Tag {
    marker: Symbol,
    other: Option<Symbol>,
    strength: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Solver {
    /// Each basic symbol in terms of the others.
    rows: BTreeMap<Symbol, Row>,
    objective: Row,
    /// The objective while a constraint is tried out.
    trial: Option<Row>,
    /// Restricted symbols that may have become negative.
    infeasible: Vec<Symbol>,
    symbols: u64,
}

const BROKEN: Error = Error::Value("the constraints have no finite solution");

/// The first of the candidates with the least ratio.
fn least(candidates: impl Iterator<Item = (Symbol, f64)>) -> Option<Symbol> {
    let better = |best: (Symbol, f64), next: (Symbol, f64)| if next.1 < best.1 { next } else { best };
    candidates.reduce(better).map(|(symbol, _)| symbol)
}

impl Solver {
    /// About the bytes that it keeps.
    pub fn size(&self) -> usize {
        self.rows.values().map(|row| 400 + 40 * row.cells.len()).sum()
    }

    fn symbol(&mut self, kind: Kind) -> Symbol {
        self.symbols = self.symbols.wrapping_add(1);
        Symbol(self.symbols, kind)
    }

    /// The number of a new variable.
    pub fn variable(&mut self) -> u64 {
        self.symbol(Kind::External).0
    }

    pub fn value(&self, variable: u64) -> f64 {
        self.rows.get(&Symbol(variable, Kind::External)).map_or(0.0, |row| row.constant)
    }

    /// Adds that `constant` and the terms stand in `relation` to zero. `None` if that is required and cannot hold.
    pub fn add(
        &mut self,
        budget: &mut dyn Budget,
        terms: &[(u64, f64)],
        constant: f64,
        relation: Relation,
        strength: f64,
    ) -> Result<Option<Tag>> {
        let mut row = Row { constant, ..Row::default() };
        for &(variable, coefficient) in terms.iter().filter(|(_, coefficient)| !is_zero(*coefficient)) {
            budget.charge(10 + row.cells.len() as u64)?;
            let symbol = Symbol(variable, Kind::External);
            match self.rows.get(&symbol) {
                Some(basic) => row.add_row(basic, coefficient),
                None => row.add(symbol, coefficient),
            }
        }
        let tag = self.mark(&mut row, relation, strength);
        if row.constant < 0.0 {
            row.scale(-1.0);
        }
        let mut own = [tag.marker].into_iter().chain(tag.other);
        let external = row.cells.keys().copied().find(|symbol| symbol.1 == Kind::External);
        let subject = external.or_else(|| own.find(|&symbol| symbol.can_pivot() && row.coefficient(symbol) < 0.0));
        let is_fixed = row.cells.keys().all(|symbol| symbol.1 == Kind::Dummy);
        match subject {
            Some(subject) => self.enter(budget, subject, row)?,
            None if is_fixed && is_zero(row.constant) => self.enter(budget, tag.marker, row)?,
            None if is_fixed || !self.try_out(budget, row)? => return Ok(None),
            None => {}
        }
        self.optimise(budget)?;
        Ok(Some(tag))
    }

    /// Adds the slack and the errors of a constraint to its row, and the errors to the objective.
    fn mark(&mut self, row: &mut Row, relation: Relation, strength: f64) -> Tag {
        let is_required = strength >= REQUIRED;
        let (kind, sign) = match relation {
            Relation::AtMost => (Kind::Slack, 1.0),
            Relation::AtLeast => (Kind::Slack, -1.0),
            Relation::Equal if is_required => (Kind::Dummy, 1.0),
            Relation::Equal => (Kind::Error, -1.0),
        };
        let tag = Tag { marker: self.symbol(kind), other: (!is_required).then(|| self.symbol(Kind::Error)), strength };
        row.add(tag.marker, sign);
        tag.other.inspect(|&other| row.add(other, -sign));
        self.weigh_errors(&tag, strength);
        tag
    }

    fn weigh_errors(&mut self, tag: &Tag, weight: f64) {
        for error in [tag.marker].into_iter().chain(tag.other).filter(|symbol| symbol.1 == Kind::Error) {
            match self.rows.get(&error) {
                Some(row) => self.objective.add_row(row, weight),
                None => self.objective.add(error, weight),
            }
        }
    }

    /// Adds `0 = row` by minimising an artificial symbol that equals the row. If that stays above zero, nothing changes.
    fn try_out(&mut self, budget: &mut dyn Budget, row: Row) -> Result<bool> {
        budget.charge(self.size() as u64 / 64)?;
        let (before, artificial) = (self.clone(), self.symbol(Kind::Slack));
        self.rows.insert(artificial, row.clone());
        self.trial = Some(row);
        let outcome = self.optimise(budget);
        if !self.trial.take().is_some_and(|trial| is_zero(trial.constant)) || outcome.is_err() {
            *self = before;
            return outcome.map(|()| false);
        }
        let entering =
            self.rows.get(&artificial).and_then(|row| row.cells.keys().copied().find(|symbol| symbol.can_pivot()));
        entering.map_or(Ok(()), |entering| self.pivot(budget, artificial, entering))?;
        self.rows.remove(&artificial);
        for row in self.rows.values_mut().chain([&mut self.objective]) {
            row.cells.remove(&artificial);
        }
        Ok(true)
    }

    /// Solves `0 = row` for `symbol`, which becomes basic.
    fn enter(&mut self, budget: &mut dyn Budget, symbol: Symbol, mut row: Row) -> Result<()> {
        budget.charge(self.rows.len() as u64 * (2 + row.cells.len() as u64 / 4))?;
        budget.reserve(40 * self.rows.len() as u64 * row.cells.len() as u64)?;
        row.solve_for(symbol);
        for (&basic, other) in &mut self.rows {
            if other.substitute(symbol, &row) && basic.1 != Kind::External && other.constant < 0.0 {
                self.infeasible.push(basic);
            }
        }
        for objective in self.trial.iter_mut().chain([&mut self.objective]) {
            objective.substitute(symbol, &row);
        }
        self.rows.insert(symbol, row);
        Ok(())
    }

    fn pivot(&mut self, budget: &mut dyn Budget, leaving: Symbol, entering: Symbol) -> Result<()> {
        let mut row = self.rows.remove(&leaving).ok_or(BROKEN)?;
        row.add(leaving, -1.0);
        self.enter(budget, entering, row)
    }

    /// The rows that bound how far `symbol` can grow, if `sign` is -1, or shrink, if it is 1, each with that distance.
    fn bounds(&self, symbol: Symbol, sign: f64) -> impl Iterator<Item = (Symbol, f64)> {
        let restricted = self.rows.iter().filter(|(basic, _)| basic.1 != Kind::External);
        restricted.filter_map(move |(&basic, row)| {
            let rate = row.coefficient(symbol) * sign;
            (rate > 0.0).then(|| (basic, row.constant / rate))
        })
    }

    /// The simplex method.
    fn optimise(&mut self, budget: &mut dyn Budget) -> Result<()> {
        loop {
            let mut cells = self.trial.as_ref().unwrap_or(&self.objective).cells.iter();
            let Some((&entering, _)) = cells.find(|&(symbol, &cost)| symbol.1 != Kind::Dummy && cost < 0.0) else {
                self.infeasible.clear();
                return Ok(());
            };
            let leaving = least(self.bounds(entering, -1.0)).ok_or(BROKEN)?;
            self.pivot(budget, leaving, entering)?;
        }
    }

    pub fn remove(&mut self, budget: &mut dyn Budget, tag: &Tag) -> Result<()> {
        self.weigh_errors(tag, -tag.strength);
        if !self.rows.contains_key(&tag.marker) {
            let any =
                || self.rows.iter().rfind(|(_, row)| row.cells.contains_key(&tag.marker)).map(|(&basic, _)| basic);
            let leaving =
                least(self.bounds(tag.marker, -1.0)).or_else(|| least(self.bounds(tag.marker, 1.0))).or_else(any);
            self.pivot(budget, leaving.ok_or(BROKEN)?, tag.marker)?;
        }
        self.rows.remove(&tag.marker);
        self.optimise(budget)
    }

    /// Raises by `change` the value that an optional `variable = value` asks for, by the dual simplex method.
    pub fn shift(&mut self, budget: &mut dyn Budget, tag: &Tag, change: f64) -> Result<()> {
        budget.charge(2 * self.rows.len() as u64)?;
        for (&basic, row) in &mut self.rows {
            let rate = if basic == tag.marker { -1.0 } else { row.coefficient(tag.marker) };
            row.constant += rate * change;
            if basic.1 != Kind::External && row.constant < 0.0 {
                self.infeasible.push(basic);
            }
        }
        while let Some(leaving) = self.infeasible.pop() {
            let Some(row) = self.rows.get(&leaving).filter(|row| row.constant < 0.0 && !is_zero(row.constant)) else {
                continue;
            };
            let rising = row.cells.iter().filter(|&(symbol, &rate)| symbol.1 != Kind::Dummy && rate > 0.0);
            let entering = least(rising.map(|(&symbol, rate)| (symbol, self.objective.coefficient(symbol) / rate)));
            self.pivot(budget, leaving, entering.ok_or(BROKEN)?)?;
        }
        Ok(())
    }
}
