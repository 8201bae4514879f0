//! Regular expressions, JSON, format specs and `struct`: values, and the types of errors, are CPython's.
//!
//! The first byte chooses a use. The rest is two texts, `a` and `b`, parted by a line break.

use super::Target;
use super::oracle::{Way, compare, printed};

pub const TARGET: Target = Target { name: "parsers", run, seeds };

const NUMBERS: &str = "(0, -1234567, 10**25, True, -0.0, 1234.5678, 1e-7, 1e22, float('nan'), 1.5 - 2j, 'é x')";

/// A module, a function of `x`, the values that it is tried with, and a seed.
const USES: [(&str, &str, &str, &str); 12] = [
    (
        "re",
        "[(m.regs, m.lastindex) for m in re.finditer(a, b[:20], x)]",
        "0, re.I | re.M | re.S",
        "(a|b+?)*(?P<n>\\w{1,3})(?<!c)\\1$\nabab ca",
    ),
    (
        "re",
        "re.findall(a.encode(), b[:20].encode(), x)",
        "0, re.X | re.I",
        "(?:[^\\d\\s-]++|(?>x))(?(0)a|b)?\\b\na1 x-b",
    ),
    ("re", "re.sub(a, b, x), re.split(a, x)", "'ab cé\\n12', ''", "(?i)(?P<x>[a-c])(?=\\w)|\n<\\g<x>\\1\\n>"),
    (
        "json",
        "json.loads(a + '\\n' + b, strict=x)",
        "True, False",
        "{\"a\": [1, -2.5e3, null, true, NaN],\n\"\\ud83d\\u00e9\\n\": {}}",
    ),
    (
        "json",
        "json.dumps(json.loads(a.encode()), indent=x, ensure_ascii=not b, sort_keys=True)",
        "None, 1",
        "[{\"b\": 1e400, \"é\": []}, \"\\t\"]\n",
    ),
    ("math", "format(x, a)", NUMBERS, "*^+z#020,.3f\n"),
    // CPython reads this spec only as far as a null character, has no one error for a number past 63 bits, and knows
    // the deprecated `N` in only one of its two parsers.
    (
        "decimal, re",
        "format(decimal.Decimal(x), re.sub(r'\\d{18,}', '7', a.replace('\\0', '').replace('N', 'n')))",
        "b, '-1234.5678', '0e3', 'inf'",
        "=+12,.2e\n1_0.50e-3",
    ),
    ("math", "a % x, a.encode() % x", NUMBERS, "%-+#08.3d%%\n"),
    ("math", "a.replace('.', '').format(x, 3, k=[b])", "1.5, 'é'", "{0!r:>{1}} {{}} {k[0]:^5}\nb"),
    (
        "struct",
        "struct.calcsize(a), struct.unpack_from(a, (b.encode() + b'\\xff') * 40, x)",
        "0, -64",
        "<2hxq3s5p?e d\nabcdefg",
    ),
    ("struct", "struct.pack(a, x, x)", NUMBERS, ">Hf\n"),
    ("struct", "struct.pack(a, *struct.unpack_from(a, x))", "b.encode() * 40,", "@bNnP2c0i\nabcdefg"),
];

fn literal(text: &str) -> String {
    text.chars()
        .map(|it| if it.is_ascii_alphanumeric() { it.to_string() } else { format!("\\U{:08x}", it as u32) })
        .collect()
}

fn run(data: &[u8]) -> bool {
    let Some((&choice, text)) = data.split_first() else { return false };
    let ((module, function, values, _), text) = (USES[usize::from(choice) % USES.len()], String::from_utf8_lossy(text));
    let (a, b) = text.split_once('\n').unwrap_or((&text, ""));
    let (a, b) = (literal(a), literal(b));
    let source = format!(
        "import {module}\na, b = '{a}', '{b}'\nfor x in {values}:\n    try: print(ascii(({function})))\n    \
         except Exception as error: print(type(error).__name__)\n"
    );
    printed(&source, Way::Plain).inspect(|printed| compare(&source, printed)).is_some()
}

fn seeds() -> Vec<Vec<u8>> {
    (0..).zip(USES).map(|(choice, (.., seed))| [&[choice], seed.as_bytes()].concat()).collect()
}
