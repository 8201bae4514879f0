//! Patches: blocks of `<<<<`, old lines, `====`, new lines, `>>>>`. The text around them says why.

use crate::Result;

const MARKERS: [&str; 3] = ["<<<<", "====", ">>>>"];

struct Block {
    /// The line of its `>>>>`.
    line: usize,
    old: String,
    new: String,
}

/// Fails unless there is a block, and each changes exactly one place.
pub fn apply(patch: &str, mut text: String) -> Result<String> {
    for Block { line, old, new } in blocks(patch)? {
        match text.matches(&old).count() {
            _ if old == new => return Err(format!("the block that ends on line {line} changes nothing")),
            1 => text = text.replace(&old, &new),
            count => return Err(format!("the block that ends on line {line} matches {count} places, not one:\n{old}")),
        }
    }
    Ok(text)
}

fn blocks(patch: &str) -> Result<Vec<Block>> {
    // The text before each of the three markers.
    let (mut blocks, mut parts, mut next) = (Vec::new(), <[String; 3]>::default(), 0);
    for (line, text) in (1..).zip(patch.lines()) {
        if text == MARKERS[next] {
            next = (next + 1) % MARKERS.len();
            if next == 0 {
                let [_, old, new] = std::mem::take(&mut parts);
                blocks.push(Block { line, old, new });
            }
        } else if resembles_marker(text) {
            return Err(format!("line {line} is `{text}`, where `{}` is due", MARKERS[next]));
        } else {
            parts[next].extend([text, "\n"]);
        }
    }
    match next {
        0 if blocks.is_empty() => Err("it has no block".into()),
        0 => Ok(blocks),
        _ => Err(format!("it ends where `{}` is due", MARKERS[next])),
    }
}

fn resembles_marker(line: &str) -> bool {
    line.len() > 2 && line.starts_with(['<', '=', '>']) && line.chars().all(|c| "<=> \t".contains(c))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_patch_changes_one_place_or_fails() {
        let apply = |patch: &str| super::apply(&patch.replace('|', "\n"), "a\nb\nb\nc\n".into());
        assert_eq!(apply("Why.|<<<<|a|====|x|y|>>>>|<<<<|c|====|>>>>").unwrap(), "x\ny\nb\nb\n");
        for (patch, problem) in [
            ("Why.", "no block"),
            ("<<<<|z|====|x|>>>>", "matches 0 places"),
            ("<<<<|b|====|x|>>>>", "matches 2 places"),
            ("<<<<|a|====|a|>>>>", "changes nothing"),
            ("<<<<|a|====|x|>>>>|<<<|c|====|>>>>", "line 6 is `<<<`"),
            ("<<<<|a|====|x|>>>>|<<<< c|====|>>>>", "line 7 is `====`"),
            ("<<<<|a|==== |x|>>>>", "line 3"),
            ("<<<<|a|====|x|<<<<|c|====|>>>>", "`>>>>` is due"),
            ("<<<<|a|====|x", "ends where `>>>>` is due"),
        ] {
            assert!(apply(patch).unwrap_err().contains(problem), "{patch}");
        }
    }
}
