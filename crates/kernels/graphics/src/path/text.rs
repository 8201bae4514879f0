//! Paths in the notation of SVG, PDF and PostScript.

use std::io::Write;

use super::{Code, Path};
use crate::geometry::Point;
use crate::metered::{Budget, Error, Result};

pub struct Syntax<'a> {
    /// For a move, a line, a quadratic curve, a cubic one and a close. Without the third, all curves are cubic.
    pub operators: [&'a [u8]; 5],
    pub operator_last: bool,
    pub decimals: u8,
}

impl Syntax<'_> {
    fn write_number(&self, out: &mut Vec<u8>, number: f64) {
        // A vector takes whatever is written.
        let _ = write!(out, "{number:.0$}", usize::from(self.decimals));
        if self.decimals > 0 {
            while out.pop_if(|&mut digit| digit == b'0').is_some() {}
            out.pop_if(|&mut digit| digit == b'.');
        }
        out.push(b' ');
    }

    fn write(&self, out: &mut Vec<u8>, operator: usize, points: &[Point]) {
        if !self.operator_last && !points.is_empty() {
            out.extend(self.operators[operator]);
            out.push(b' ');
        }
        points.iter().flat_map(|at| [at.x, at.y]).for_each(|number| self.write_number(out, number));
        if self.operator_last || points.is_empty() {
            out.extend(self.operators[operator]);
        }
        out.push(b'\n');
    }
}

impl Path {
    pub fn to_text(&self, budget: &mut dyn Budget, syntax: &Syntax) -> Result<Vec<u8>> {
        let (mut out, mut last) = (Vec::new(), Point::default());
        for segment in self.segments() {
            budget.charge(30)?;
            budget.reserve(2 * out.len() as u64)?;
            let Some(end) = segment.last().filter(|end| end.code == segment[0].code) else { return Err(MALFORMED) };
            match (end.code, segment) {
                (Code::Move, _) => syntax.write(&mut out, 0, &[end.at]),
                (Code::Line, _) => syntax.write(&mut out, 1, &[end.at]),
                (Code::Quadratic, [control, _]) if syntax.operators[2].is_empty() => {
                    let first = last + (control.at - last) * (2.0 / 3.0);
                    syntax.write(&mut out, 3, &[first, first + (end.at - last) * (1.0 / 3.0), end.at]);
                }
                (Code::Quadratic, [control, _]) => syntax.write(&mut out, 2, &[control.at, end.at]),
                (Code::Cubic, [first, second, _]) => syntax.write(&mut out, 3, &[first.at, second.at, end.at]),
                (Code::Close, _) => syntax.write(&mut out, 4, &[]),
                _ => return Err(MALFORMED),
            }
            last = end.at;
        }
        Ok(out)
    }
}

const MALFORMED: Error = Error::Value("Malformed path codes");
