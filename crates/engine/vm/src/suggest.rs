//! "Did you mean": the nearest name, by CPython's measure.

const MAX_CANDIDATES: usize = 750;
const MAX_NAME_BYTES: usize = 40;
const EDIT_COST: usize = 2;
const CASE_COST: usize = 1;

fn distance(mut a: &[u8], mut b: &[u8]) -> usize {
    while let ([x, rest_a @ ..], [y, rest_b @ ..]) = (a, b)
        && x == y
    {
        (a, b) = (rest_a, rest_b);
    }
    while let ([rest_a @ .., x], [rest_b @ .., y]) = (a, b)
        && x == y
    {
        (a, b) = (rest_a, rest_b);
    }
    if a.is_empty() || b.is_empty() {
        return (a.len() + b.len()) * EDIT_COST;
    }
    if a.len().max(b.len()) > MAX_NAME_BYTES {
        return usize::MAX;
    }
    let mut row: Vec<usize> = (0..=a.len()).map(|length| length * EDIT_COST).collect();
    for y in b {
        let mut diagonal = row[0];
        row[0] += EDIT_COST;
        for (index, x) in a.iter().enumerate() {
            let substitution = match () {
                () if x == y => 0,
                () if x.eq_ignore_ascii_case(y) => CASE_COST,
                () => EDIT_COST,
            };
            let best = (diagonal + substitution).min(row[index].min(row[index + 1]) + EDIT_COST);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    row[a.len()]
}

/// The first of the nearest candidates, if no more than a third of the letters differ.
pub fn closest<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let candidates: Vec<T> = candidates.into_iter().take(MAX_CANDIDATES).collect();
    if candidates.len() == MAX_CANDIDATES {
        return None;
    }
    let scored = candidates.into_iter().filter(|candidate| candidate.as_ref() != name).filter_map(|candidate| {
        let text = candidate.as_ref();
        let cost = distance(name.as_bytes(), text.as_bytes());
        (cost <= (name.len() + text.len() + 3) * EDIT_COST / 6).then_some((cost, candidate))
    });
    scored.min_by_key(|(cost, _)| *cost).map(|(_, candidate)| candidate)
}

/// How many bytes the longest common run, and those on either side of it, have.
fn matching(a: &[u8], b: &[u8]) -> usize {
    let starts = (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j)));
    let runs = starts.map(|(i, j)| (a[i..].iter().zip(&b[j..]).take_while(|(x, y)| x == y).count(), i, j));
    match runs.min_by_key(|&(length, ..)| std::cmp::Reverse(length)) {
        Some((length @ 1.., i, j)) => {
            length + matching(&a[..i], &b[..j]) + matching(&a[i + length..], &b[j + length..])
        }
        _ => 0,
    }
}

/// From 0 to 1, as `difflib` rates two short words.
pub(crate) fn similarity(a: &str, b: &str) -> f64 {
    2.0 * matching(a.as_bytes(), b.as_bytes()) as f64 / (a.len() + b.len()) as f64
}
