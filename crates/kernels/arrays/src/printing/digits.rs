//! The decimal digits of a float.

use crate::cast::nearest_half;

/// No float has a nonzero digit this many places after the point, or after its first digit.
const MOST_DIGITS: usize = 1100;

/// The format that a number came in, which decides how many digits it takes to identify it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Width {
    Half,
    Single,
    Double,
}

impl Width {
    fn narrow(self, number: f64) -> f64 {
        match self {
            Self::Half => nearest_half(number).into(),
            Self::Single => (number as f32).into(),
            Self::Double => number,
        }
    }
}

/// A place at which digits stop.
#[derive(Clone, Copy)]
pub(super) enum Cutoff {
    AfterPoint(usize),
    Significant(usize),
}

/// A finite number that is not negative: `d.ddd` times ten to the `exponent`. There is at least one digit.
#[derive(Clone)]
pub(super) struct Digits {
    pub digits: String,
    pub exponent: i32,
}

impl Digits {
    fn of_scientific(mut text: String) -> Self {
        let at = text.find('e').unwrap_or(text.len());
        let exponent = text.get(at + 1..).and_then(|exponent| exponent.parse().ok()).unwrap_or(0);
        text.truncate(at);
        text.retain(|letter| letter != '.');
        Self { digits: text, exponent }
    }

    /// Rounded half to even. Zeros at the end are kept, unless a carry made them or they are all that is left.
    pub fn rounded(number: f64, cutoff: Cutoff) -> Self {
        let all = Self::of_scientific(format!("{number:.*e}", Self::exact_count(number))).trimmed();
        let wanted = all.count_to(cutoff);
        let Ok(kept) = usize::try_from(wanted) else { return all.vanished(wanted) };
        let Some((head, tail)) = all.digits.split_at_checked(kept).filter(|(_, tail)| !tail.is_empty()) else {
            return all;
        };
        let is_odd = head.bytes().last().is_some_and(|digit| digit % 2 == 1);
        let head = Self { digits: head.to_owned(), exponent: all.exponent };
        match tail > "5" || tail == "5" && is_odd {
            true => head.next(),
            false if kept == 0 => all.vanished(0),
            false => head,
        }
    }

    /// At least as many digits as the exact value has: each binary place after the point adds one.
    fn exact_count(number: f64) -> usize {
        let places = -montane_num::float::decompose(number).1;
        let whole = if number == 0.0 { 0 } else { number.log10() as i32 };
        ((places.max(0) + whole + 2).max(0) as usize).min(MOST_DIGITS)
    }

    /// The zero in the last place that is shown, of a number that lies beyond it.
    fn vanished(&self, wanted: i64) -> Self {
        Self { digits: "0".into(), exponent: self.exponent + 1 - wanted as i32 }
    }

    /// One more in the last place.
    fn next(mut self) -> Self {
        self.digits.truncate(self.digits.trim_end_matches('9').len());
        match self.digits.pop() {
            Some(last) => self.digits.push(char::from(last as u8 + 1)),
            None => return Self { digits: "1".into(), exponent: self.exponent + 1 },
        }
        self
    }

    fn trimmed(mut self) -> Self {
        self.digits.truncate(self.digits.trim_end_matches('0').len().max(1));
        self
    }

    fn identifies(&self, number: f64, width: Width) -> bool {
        let text = format!("0.{}e{}", self.digits, self.exponent + 1);
        text.parse().is_ok_and(|parsed| width.narrow(parsed) == number)
    }

    /// The fewest digits that identify `number`, and of those the nearest.
    pub fn shortest(number: f64, width: Width) -> Self {
        let nearest = |count: usize| Self::of_scientific(format!("{number:.*e}", count - 1));
        let found = Self::of_scientific(match width {
            Width::Double => format!("{number:e}"),
            Width::Single => format!("{:e}", number as f32),
            Width::Half => {
                let mut candidates = (1..5).map(nearest).flat_map(|digits| [digits.clone(), digits.next()]);
                return candidates.find(|it| it.identifies(number, width)).unwrap_or_else(|| nearest(5)).trimmed();
            }
        });
        // Rust rounds a tie up, and numpy to even.
        let may_be_tie = found.digits.ends_with(['1', '3', '5', '7', '9'])
            && Self::exact_count(number) <= found.digits.len() + 3
            && found.digits.len() > 1;
        let even = may_be_tie.then(|| nearest(found.digits.len())).filter(|even| even.identifies(number, width));
        even.map_or(found, Self::trimmed)
    }

    /// How many digits lie before `cutoff`: less than none if zeros come between.
    pub fn count_to(&self, cutoff: Cutoff) -> i64 {
        match cutoff {
            Cutoff::AfterPoint(places) => places as i64 + i64::from(self.exponent) + 1,
            Cutoff::Significant(count) => count as i64,
        }
    }
}
