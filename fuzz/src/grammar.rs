//! Turns bytes into a program that is rich in scopes, control flow and side effects, and whose output is defined.
//!
//! Each byte chooses a rule. In a rule, `$` and a letter stand for one of the tables below, or for an indented block:
//! `$b`, or that of a loop (`$l`), a function (`$f`), a generator (`$g`) or a class (`$k`). No rule shows an address, the
//! order of a set or the identity of a number.
//!
//! Every function mentions every variable (`$E` is an expression that does). In one that does not, CPython 3.14 takes the
//! variable of a comprehension for a local of the whole function. It also confuses variables of one name if a
//! closure stands in a comprehension, and either that is in an inner scope or another comprehension is in it too.

const PRELUDE: &str = "\
def t(value):
    print('t', ascii(value))
    return value
def report(error):
    print(type(error).__name__, ascii(error.args), type(error) is StopIteration or type(error.__context__).__name__)
class Box:
    __match_args__ = ('x',)
    def __init__(self, x=0): self.x = x
    def __repr__(self): return 'Box'
    def __format__(self, spec): return t(spec)
    def __enter__(self): return t(self.x)
    def __exit__(self, kind, error, traceback): return t(kind and kind.__name__) and self.x
    def __bool__(self): return bool(t(self.x))
    def __getitem__(self, key): return t([1, 2][key])
    def __setitem__(self, key, value): t((key, value))
    def __radd__(self, other): return t(other)
    def __lt__(self, other): return t(other)
    def get(self, y=1, *rest, z=2): return self.x, y, rest, z
a, b, c, d, box = 1, 2.5, [1, 2, 3], 'text', Box()
";

const VARIABLES: &[&str] = &["a", "b", "c", "d"];
const OPERATORS: &[&str] = &["+", "-", "*", "//", "%", "/", "&", "|", "^", ">>"];
const COMPARISONS: &[&str] = &["<", "<=", "==", "!=", ">", ">=", "in", "not in"];
const TARGETS: &[&str] = &["$v", "$v", "$v", "box.x", "$v[$e]", "Box()[$e]", "($v, $v)", "[$v, *$v]", "$v[$e:]"];

const ATOMS: &[&str] = &[
    "$v",
    "$v",
    "$v",
    "$v",
    "0",
    "1",
    "2",
    "(-3)",
    "7",
    "0.5",
    "(-0.0)",
    "1e300",
    "4611686018427387903",
    "(-4611686018427387904)",
    "18446744073709551616",
    "None",
    "True",
    "'é'",
    "''",
    "b'x'",
    "()",
    "(1, 2)",
    "[]",
    "box.x",
];

const EXPRESSIONS: &[&str] = &[
    "$a",
    "$a",
    "$a",
    "t($e)",
    "t($e)",
    "($e $o $e)",
    "($e $o $e)",
    "($v $o $a)",
    "($e $c $e)",
    "($e $c $e $c $e)",
    "(-$e)",
    "(~$e)",
    "(not $e)",
    "($e and $e)",
    "($e or $e)",
    "($e if $e else $e)",
    "($v := $e)",
    "($v is None)",
    "($e ** 2)",
    "($e << 62)",
    "[$e, $e]",
    "($e, $e)",
    "[*$e, $e]",
    "{$e: $e, 'k': $e}",
    "{**$e}",
    "len({$e, $e})",
    "$v[$e]",
    "$e[$e:$e]",
    "$e[::-1]",
    "[$e for $v in $i]",
    "[$v for $v in $i if $e for $v in $i]",
    "{$v: $e for $v in $i}",
    "list($E for $v in $i)",
    "sum($v for $v in $i)",
    "(lambda $v, *e, f=$e: ($E, e, f))($e, *$i)",
    "(lambda: $E)()",
    "Box($e)",
    "Box($e).get($e, z=$e)",
    "box.get(*$i, **{'z': $e})",
    "f'{ $e !r:>4}{$v}'",
    "len($e)",
    "int($e)",
    "str($e)",
    "divmod($e, $e)",
    "max($e, $e)",
    "sorted($i, key=lambda $v: $E)",
    "c.append($e)",
    "c.pop()",
    "isinstance($e, int)",
];

const ITERABLES: &[&str] =
    &["range(3)", "(1, 2)", "[$a, $a]", "'ab'", "$v", "enumerate($v)", "zip($v, 'xy')", "map(t, [0, 1])"];

const PATTERNS: &[&str] = &[
    "1",
    "'é' | None",
    "[$v, *_]",
    "($p, $p)",
    "[*$v]",
    "{'k': $p}",
    "Box($p)",
    "int($v)",
    "str() | float()",
    "(0 | 1) as $v",
];

const SIMPLE_STATEMENTS: &[&str] = &[
    "t($e)",
    "$t = $e",
    "$t = $e",
    "$v $o= $e",
    "box.x $o= $e",
    "$v[$e] $o= $e",
    "$t = $t = $e",
    "$t, $t = $e, $e",
    "del $v",
    "assert $e, $e",
    "raise KeyError($e)",
    "raise",
];

const COMPOUND_STATEMENTS: &[&str] = &[
    "$s",
    "$s",
    "$s",
    "$s",
    "$s",
    "if $e:$b",
    "if $e:$b\nelif $e:$b\nelse:$b",
    "for $t in $i:$l",
    "for $v in $i:$l\nelse:$b",
    "n = [0, 1]\nwhile n and (n.pop() or $e):$l",
    "try:$b\nexcept Exception as error:\n    report(error)",
    "try:$b\nexcept TypeError:$b\nexcept KeyError as e:$b\nelse:$b",
    "try:$b\nfinally:$b",
    "with Box($e) as $t:$b",
    "with Box($e), Box(1):$b",
    "match $e:\n    case $p if $e: $s\n    case $p: $s\n    case _: $s",
    "def f($v=$e):$f\nt(f())",
    "def f():\n    OUTER $v$f\nt(f())",
    "def g($v):$g\n    yield\nfor $v in g($e):$l",
    "def g():$g\n    yield\nh = g()\nt(next(h))\nt(h.send($e))\nh.close()",
    "class C:$k\n    def m(self): return $E\nt(C().m())",
];

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    indent: usize,
    in_loop: bool,
    in_function: bool,
    in_generator: bool,
    in_inner_scope: bool,
    /// Inside a comprehension: whether it may hold closures, or else comprehensions.
    allows_closures: Option<bool>,
}

struct Writer<'a> {
    choices: std::slice::Iter<'a, u8>,
    out: String,
}

impl Writer<'_> {
    /// Once the bytes run out it is the first rule, which always ends.
    fn choose(&mut self, rules: &[&'static str]) -> &'static str {
        rules[self.choices.next().map_or(0, |&byte| usize::from(byte) % rules.len())]
    }

    fn new_line(&mut self, place: Place) {
        self.out += "\n";
        self.out += &"    ".repeat(place.indent);
    }

    fn block(&mut self, place: Place) {
        let place = Place { indent: place.indent + 1, ..place };
        let exits = [
            (place.in_loop, "if $e: break"),
            (place.in_loop, "continue"),
            (place.in_function, "return $e"),
            (place.in_generator, "$v = yield $e"),
            (place.in_generator, "yield from $i"),
        ];
        let mut endings = vec!["pass", "$S", "$S"];
        endings.extend(exits.iter().filter_map(|&(is_allowed, rule)| is_allowed.then_some(rule)));
        for rule in ["$S", self.choose(&endings)] {
            self.new_line(place);
            self.expand(rule, place);
        }
    }

    fn expand(&mut self, rule: &str, place: Place) {
        let rule = rule.replace("OUTER", if place.in_function { "nonlocal" } else { "global" });
        let is_closure = rule.starts_with("sum(") || rule.contains("$E");
        let is_comprehension = rule.starts_with(['[', '{']) && rule.contains(" for ");
        if place.allows_closures.is_some_and(|allows| if allows { is_comprehension } else { is_closure }) {
            return self.expand("$a", place);
        }
        let inner = Place {
            depth: place.depth + 1,
            in_inner_scope: place.in_inner_scope || is_closure,
            allows_closures: place.allows_closures.or(is_comprehension.then_some(!place.in_inner_scope)),
            ..place
        };
        let scope = Place { depth: inner.depth, indent: place.indent, in_inner_scope: true, ..Place::default() };
        let mut letters = rule.chars();
        while let Some(letter) = letters.next() {
            let rules = match (letter, (letter == '$').then(|| letters.next()).flatten()) {
                (_, Some('e')) if place.depth < 6 => EXPRESSIONS,
                (_, Some('e' | 'a')) => ATOMS,
                (_, Some('E')) => &["(0 and (a, b, c, d) or $e)"],
                (_, Some('S')) if place.indent < 4 => COMPOUND_STATEMENTS,
                (_, Some('S' | 's')) => SIMPLE_STATEMENTS,
                (_, Some('p')) if place.depth < 6 => PATTERNS,
                (_, Some('p')) => &["1"],
                (_, Some('v')) => VARIABLES,
                (_, Some('t')) => TARGETS,
                (_, Some('i')) => ITERABLES,
                (_, Some('o')) => OPERATORS,
                (_, Some('c')) => COMPARISONS,
                (_, Some(kind)) => {
                    if matches!(kind, 'f' | 'g') {
                        self.expand("\n    if 0: a, b, c, d", place);
                    }
                    self.block(match kind {
                        'l' => Place { in_loop: true, ..place },
                        'f' | 'g' => Place { in_function: true, in_generator: kind == 'g', ..scope },
                        'k' => scope,
                        _ => place,
                    });
                    continue;
                }
                ('\n', _) => {
                    self.new_line(place);
                    continue;
                }
                _ => {
                    self.out.push(letter);
                    continue;
                }
            };
            let rule = self.choose(rules);
            self.expand(rule, if rules == COMPOUND_STATEMENTS { Place { depth: 2, ..place } } else { inner });
        }
    }
}

/// Statements run at the top level or in a function, where variables are registers. None is stopped by an earlier one.
pub fn program(choices: &[u8]) -> String {
    let mut writer = Writer { choices: choices.iter(), out: PRELUDE.to_owned() };
    let opening = writer.choose(&["def main(a, b, c, d):\n    pass", "if True:\n    pass"]);
    let in_function = opening.starts_with("def");
    writer.out += opening;
    while writer.choices.len() > 0 {
        let place = Place { indent: 1, in_function, ..Place::default() };
        writer.expand("\ntry:\n    pass", place);
        writer.expand("\n$S\nt((a, b, c, d))", Place { indent: 2, ..place });
        writer.expand("\nexcept Exception as error:\n    report(error)", place);
    }
    writer.out + if in_function { "\nmain(a, b, c, d)\n" } else { "\n" }
}
