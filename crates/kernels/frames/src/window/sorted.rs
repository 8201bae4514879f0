//! A bag of numbers, none of them NaN, that is kept in order.

/// A longer run is halved, so that moving its items stays cheap.
const LONGEST_RUN: usize = 2048;

/// Its runs follow one another, and none is empty unless it is the only one.
pub struct Sorted {
    runs: Vec<Vec<f64>>,
}

impl Default for Sorted {
    fn default() -> Self {
        Self { runs: vec![Vec::new()] }
    }
}

impl Sorted {
    pub fn clear(&mut self) {
        self.runs.truncate(1);
        self.runs[0].clear();
    }

    /// The run and the place in it of the first number that is not `is_before`, or else the end of the last run.
    #[inline(always)]
    fn find(&self, is_before: impl Fn(f64) -> bool) -> (usize, usize) {
        let run =
            self.runs[..self.runs.len() - 1].partition_point(|run| run.last().is_some_and(|&last| is_before(last)));
        (run, self.runs[run].partition_point(|&number| is_before(number)))
    }

    /// Says whether it is the only one of its value.
    #[inline]
    pub fn insert(&mut self, number: f64) -> bool {
        let (run, place) = self.find(|other| other < number);
        let is_new = self.runs[run].get(place) != Some(&number);
        self.runs[run].insert(place, number);
        if self.runs[run].len() >= LONGEST_RUN {
            let upper = self.runs[run].split_off(LONGEST_RUN / 2);
            self.runs.insert(run + 1, upper);
        }
        is_new
    }

    /// Removes a number that it holds. Says whether that was the only one of its value.
    #[inline]
    pub fn remove(&mut self, number: f64) -> bool {
        let (run, place) = self.find(|other| other < number);
        self.runs[run].remove(place);
        let was_last = self.runs[run].get(place).or_else(|| self.runs.get(run + 1)?.first()) != Some(&number);
        // Short runs are joined, or a long stream could leave one for each number.
        if let Some(first) = run.checked_sub(1).or((self.runs.len() > 1).then_some(0))
            && (self.runs[run].is_empty() || self.runs[first].len() + self.runs[first + 1].len() < LONGEST_RUN / 2)
        {
            let second = self.runs.remove(first + 1);
            self.runs[first].extend(second);
        }
        was_last
    }

    /// How many numbers come before the first that is not `is_before`.
    #[inline]
    pub fn count(&self, is_before: impl Fn(f64) -> bool) -> usize {
        let (run, place) = self.find(is_before);
        self.runs[..run].iter().map(Vec::len).sum::<usize>() + place
    }

    /// The number that has `index` others before it, and the next one. Either is NaN if there is none.
    #[inline]
    pub fn pair_at(&self, mut index: usize) -> (f64, f64) {
        let mut runs = self.runs.iter();
        while let Some(run) = runs.next() {
            if let Some(&number) = run.get(index) {
                return (number, run.get(index + 1).or_else(|| runs.next()?.first()).copied().unwrap_or(f64::NAN));
            }
            index -= run.len();
        }
        (f64::NAN, f64::NAN)
    }
}
