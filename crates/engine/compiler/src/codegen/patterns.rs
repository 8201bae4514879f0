//! `match`.

use ruff_python_ast::{CmpOp, Pattern};

use super::calls::first_repeated;
use super::pools::Pooled;
use super::*;
use crate::fold;

/// One try at a pattern. Names are bound only once all of it has matched.
#[derive(Default)]
struct Attempt<'a> {
    /// The temporaries that hold parts of the subject.
    live: Vec<Reg>,
    /// Where to go on failure, by how many of `live` are filled by then.
    failures: Vec<(usize, Label)>,
    captures: IndexMap<&'a str, Reg>,
}

impl<'a> Attempt<'a> {
    fn capture(&mut self, name: &'a str, value: Reg, node: TextRange) -> Res {
        match self.captures.insert(name, value) {
            Some(_) => syntax_error(format!("multiple assignments to name '{name}' in pattern"), node),
            None => Ok(()),
        }
    }
}

fn is_wildcard(pattern: &Pattern) -> bool {
    use ast::{PatternMatchAs as As, PatternMatchStar as Star};
    matches!(
        pattern,
        Pattern::MatchAs(As { pattern: None, name: None, .. }) | Pattern::MatchStar(Star { name: None, .. })
    )
}

impl<'a> Generator<'a> {
    pub fn match_statement(&mut self, stmt: &'a ast::StmtMatch) -> Res {
        let (subject, end) = (self.evaluate_to_temporary(&stmt.subject)?, self.flow.label());
        for (index, case) in stmt.cases.iter().enumerate() {
            let (mut attempt, next) = (Attempt::default(), self.flow.label());
            let may_always_match = case.guard.is_some() || index + 1 == stmt.cases.len();
            self.pattern(&case.pattern, subject, may_always_match, &mut attempt)?;
            attempt.captures.iter().for_each(|(name, &value)| self.store(name, Src::Keep(value)));
            attempt.live.iter().for_each(|&part| self.clear(part));
            self.top = subject.0 + 1;
            case.guard.as_ref().map(|guard| self.branch(guard, false, next)).transpose()?;
            self.clear(subject);
            self.body(&case.body)?;
            self.flow.jump(end);
            self.abandon(attempt);
            self.flow.bind(next);
        }
        self.clear(subject);
        self.flow.bind(end);
        Ok(())
    }

    /// The label for a test that fails now.
    fn failure(&mut self, attempt: &mut Attempt) -> Label {
        match attempt.failures.last() {
            Some(&(filled, label)) if filled == attempt.live.len() => label,
            _ => attempt.failures.push_mut((attempt.live.len(), self.flow.label())).1,
        }
    }

    /// Places the labels of failure, each of which releases what had been read by then.
    fn abandon(&mut self, mut attempt: Attempt) {
        while let Some((filled, label)) = attempt.failures.pop() {
            self.flow.bind(label);
            let earlier = attempt.failures.last().map_or(0, |&(filled, _)| filled);
            attempt.live[earlier..filled].iter().for_each(|&part| self.clear(part));
        }
    }

    fn parts(&mut self, count: usize) -> Box<[Reg]> {
        (0..count).map(|_| self.temporary()).collect()
    }

    fn pattern(
        &mut self,
        pattern: &'a Pattern,
        subject: Reg,
        may_always_match: bool,
        attempt: &mut Attempt<'a>,
    ) -> Res {
        self.at(pattern);
        deeper(|| match pattern {
            Pattern::MatchValue(it) => {
                let mark = self.top;
                let (value, failed) = (self.pattern_value(&it.value, "patterns")?, self.failure(attempt));
                self.at(pattern);
                self.jump_on(Src::Keep(subject), CmpOp::Eq, value, false, failed);
                self.top = mark;
                Ok(())
            }
            Pattern::MatchSingleton(it) => {
                let (value, failed) = (self.constant(literal::singleton(it.value)), self.failure(attempt));
                self.jump_on(Src::Keep(subject), CmpOp::Is, value, false, failed);
                Ok(())
            }
            Pattern::MatchSequence(it) => self.sequence_pattern(it, subject, attempt),
            Pattern::MatchMapping(it) => self.mapping_pattern(it, subject, attempt),
            Pattern::MatchClass(it) => self.class_pattern(it, subject, attempt),
            Pattern::MatchOr(it) => self.alternatives(it, subject, may_always_match, attempt),
            Pattern::MatchStar(it) => it.name.iter().try_for_each(|name| attempt.capture(name, subject, it.range)),
            Pattern::MatchAs(it) => {
                match (&it.pattern, &it.name) {
                    (Some(inner), _) => self.pattern(inner, subject, may_always_match, attempt)?,
                    _ if may_always_match => {}
                    (None, None) => return syntax_error("wildcard makes remaining patterns unreachable", it),
                    (None, Some(name)) => {
                        return syntax_error(format!("name capture '{name}' makes remaining patterns unreachable"), it);
                    }
                }
                it.name.iter().try_for_each(|name| attempt.capture(name, subject, it.range))
            }
        })
    }

    fn pattern_value(&mut self, value: &'a Expr, place: &str) -> Res<Src> {
        if value.is_f_string_expr() || value.is_t_string_expr() {
            return syntax_error(format!("{place} may only match literals and attribute lookups"), value);
        }
        if value.as_bin_op_expr().is_some_and(|it| !matches!(it.op, ast::Operator::Add | ast::Operator::Sub)) {
            return syntax_error("invalid syntax", value);
        }
        self.operand(value)
    }

    /// Matches the parts that an instruction has just read.
    fn subpatterns(
        &mut self,
        patterns: impl Iterator<Item = &'a Pattern>,
        parts: &[Reg],
        attempt: &mut Attempt<'a>,
    ) -> Res {
        attempt.live.extend(parts);
        patterns.zip(parts).try_for_each(|(pattern, &part)| self.pattern(pattern, part, true, attempt))
    }

    fn sequence_pattern(
        &mut self,
        sequence: &'a ast::PatternMatchSequence,
        subject: Reg,
        attempt: &mut Attempt<'a>,
    ) -> Res {
        let (patterns, whole) = (&sequence.patterns, Src::Keep(subject));
        if patterns.iter().filter(|pattern| pattern.is_match_star()).count() > 1 {
            return syntax_error("multiple starred names in sequence pattern", sequence);
        }
        let (star, len) = (patterns.iter().position(Pattern::is_match_star), patterns.len() as u32);
        let shape = if star.is_some() { Shape::SequenceAtLeast(len - 1) } else { Shape::Sequence(len) };
        let target = self.failure(attempt);
        self.emit(Instr::JumpUnlessShape { subject: whole, shape, target });
        if patterns.iter().all(is_wildcard) {
            return Ok(());
        }
        let Some(star) = star.filter(|&star| is_wildcard(&patterns[star])) else {
            let targets = self.parts(patterns.len());
            self.emit(Instr::Unpack { src: whole, targets: targets.clone(), star: star.map(|star| star as u32) });
            return self.subpatterns(patterns.iter(), &targets, attempt);
        };
        // With `*_`, the items between the ends are never read.
        for (index, pattern) in patterns.iter().enumerate().filter(|(_, pattern)| !is_wildcard(pattern)) {
            let (dst, mut key) = (self.temporary(), self.int(index));
            if index > star {
                let (left, right) =
                    (self.intrinsic(dst, intrinsics::SEQUENCE_LENGTH, &[whole]), self.int(patterns.len() - index));
                self.emit(Instr::Binary { op: BinaryOp::Sub, dst, left, right });
                key = Src::Take(dst);
            }
            self.emit(Instr::GetItem { dst, object: whole, key });
            self.subpatterns([pattern].into_iter(), &[dst], attempt)?;
        }
        Ok(())
    }

    fn mapping_pattern(
        &mut self,
        mapping: &'a ast::PatternMatchMapping,
        subject: Reg,
        attempt: &mut Attempt<'a>,
    ) -> Res {
        let (whole, target) = (Src::Keep(subject), self.failure(attempt));
        self.emit(Instr::JumpUnlessShape { subject: whole, shape: Shape::Mapping(mapping.keys.len() as u32), target });
        let (mut keys, mut seen) = (Vec::new(), IndexSet::default());
        for node in &mapping.keys {
            let key = self.pattern_value(node, "mapping pattern keys")?;
            if self.as_constant(key).is_some_and(|key| !seen.insert(Pooled(by_equality(key)))) {
                let written = self.program.text[node.range()].replace('"', "'");
                return syntax_error(format!("mapping pattern checks duplicate key ({written})"), mapping);
            } else if let Src::Take(reg) = key {
                attempt.live.push(reg);
            }
            keys.push(kept(key));
        }
        if !keys.is_empty() {
            let (values, target) = (self.parts(keys.len()), self.failure(attempt));
            self.emit_at(
                mapping,
                Instr::MatchKeys { subject: whole, keys: keys.as_slice().into(), values: values.clone(), target },
            );
            self.subpatterns(mapping.patterns.iter(), &values, attempt)?;
        }
        let Some(name) = &mapping.rest else { return Ok(()) };
        let rest = self.temporary();
        self.emit_at(mapping, Instr::BuildDict { dst: rest, items: [].into() });
        self.emit(Instr::DictUpdate { dict: rest, mapping: whole });
        keys.into_iter().for_each(|key| self.emit(Instr::DeleteItem { object: Src::Keep(rest), key }));
        attempt.live.push(rest);
        attempt.capture(name, rest, mapping.range)
    }

    fn class_pattern(&mut self, pattern: &'a ast::PatternMatchClass, subject: Reg, attempt: &mut Attempt<'a>) -> Res {
        let ast::PatternArguments { patterns, keywords: named, .. } = &pattern.arguments;
        if let Some((name, node)) = first_repeated(named.iter().map(|it| (it.attr.as_str(), &it.pattern))) {
            return syntax_error(format!("attribute name repeated in class pattern: {name}"), node);
        }
        let (class, target) = (self.operand(&pattern.cls)?, self.failure(attempt));
        let keywords = named.iter().map(|it| self.name(it.attr.as_str())).collect();
        let values = self.parts(patterns.len() + named.len());
        self.emit_at(
            pattern,
            Instr::MatchClass { subject: Src::Keep(subject), class, keywords, values: values.clone(), target },
        );
        self.subpatterns(patterns.iter().chain(named.iter().map(|it| &it.pattern)), &values, attempt)
    }

    /// Whichever alternative matches leaves its captures in the same registers.
    fn alternatives(
        &mut self,
        or: &'a ast::PatternMatchOr,
        subject: Reg,
        may_always_match: bool,
        outer: &mut Attempt<'a>,
    ) -> Res {
        let (matched, mut shared) = (self.flow.label(), IndexMap::default());
        for (index, pattern) in or.patterns.iter().enumerate() {
            let (mut attempt, mut mark) = (Attempt::default(), self.top);
            self.pattern(pattern, subject, may_always_match && index + 1 == or.patterns.len(), &mut attempt)?;
            if index == 0 {
                shared.extend(attempt.captures.keys().map(|&name| (name, self.temporary())));
                mark = self.top;
            }
            if attempt.captures.len() != shared.len() || attempt.captures.keys().any(|name| !shared.contains_key(name))
            {
                return syntax_error("alternative patterns bind different names", or);
            }
            attempt.captures.iter().for_each(|(name, &value)| self.move_to(shared[name], Src::Keep(value)));
            attempt.live.iter().for_each(|&part| self.clear(part));
            self.flow.jump(matched);
            self.abandon(attempt);
            self.top = mark;
        }
        let failed = self.failure(outer);
        self.flow.jump(failed);
        self.flow.bind(matched);
        outer.live.extend(shared.values());
        shared.into_iter().try_for_each(|(name, value)| outer.capture(name, value, or.range))
    }
}

/// One constant for all the numbers that are equal to this one.
fn by_equality(key: &Const) -> Const {
    match *key {
        Const::Bool(value) => Const::Complex(value.into(), 0.0),
        Const::Complex(real, imag) => Const::Complex(real + 0.0, imag + 0.0),
        _ => fold::exact_float(key).map_or_else(|| key.clone(), |real| Const::Complex(real + 0.0, 0.0)),
    }
}
