//! Calls.

use super::displays::CHUNK;
use super::*;

impl<'a> Generator<'a> {
    pub fn call(&mut self, call: &'a ast::ExprCall, hint: Option<Reg>) -> Res<Src> {
        let (mark, arguments, node) = (self.top, &call.arguments, call.range());
        reject_repeated(&arguments.keywords)?;
        let spreads = arguments.args.iter().any(Expr::is_starred_expr)
            || arguments.keywords.iter().any(|keyword| keyword.arg.is_none())
            || arguments.len() > CHUNK;
        let callee = match &*call.func {
            Expr::Attribute(attribute) if !spreads => {
                let (object, name) = (self.operand(&attribute.value)?, self.mangled(&attribute.attr));
                self.top = mark;
                let method = self.method_pair();
                self.emit_at(
                    self.attribute_range(attribute, attribute.range),
                    Instr::LoadMethod { method, object, name },
                );
                let (args, node) = (self.arguments(arguments)?, self.attribute_range(attribute, node));
                return Ok(self.produce(mark, hint, node, |dst| Instr::CallMethod { dst, method, args }));
            }
            Expr::Name(name) => self.load(&name.id, name.range, None, true),
            other => self.operand(other)?,
        };
        if !spreads {
            let args = self.arguments(arguments)?;
            return Ok(self.produce(mark, hint, node, |dst| Instr::Call { dst, callee, args }));
        }
        let args = match &*arguments.args {
            // It is evaluated before a keyword that is written before it, and whose value may rebind it.
            [Expr::Starred(only)] if arguments.keywords.first().is_some_and(|first| first.start() < only.start()) => {
                self.operand(&only.value).map(|value| self.snapshot(value))?
            }
            [Expr::Starred(only)] => self.operand(&only.value)?,
            [] => self.constant(Const::Tuple([].into())),
            args => self.list(args, node, None)?,
        };
        let kwargs = match &*arguments.keywords {
            [] => None,
            [only] if only.arg.is_none() => Some(self.operand(&only.value)?),
            keywords => Some(self.keyword_dict(keywords, callee, node)?),
        };
        Ok(self.produce(mark, hint, node, |dst| Instr::CallSpread { dst, callee, args, kwargs }))
    }

    fn arguments(&mut self, arguments: &'a ast::Arguments) -> Res<CallArgs> {
        let mut values = Vec::with_capacity(arguments.len());
        for value in arguments.args.iter().chain(arguments.keywords.iter().map(|keyword| &keyword.value)) {
            values.push(self.operand(value)?);
        }
        let keywords =
            arguments.keywords.iter().map(|keyword| self.name(keyword.arg.as_deref().unwrap_or(""))).collect();
        Ok(CallArgs { values: values.into(), keywords })
    }

    /// A new dict of keyword arguments for `callee`.
    pub fn keyword_dict(&mut self, keywords: &'a [ast::Keyword], callee: Src, node: TextRange) -> Res<Src> {
        let dict = self.temporary();
        if keywords.first().is_none_or(|first| first.arg.is_none()) {
            self.emit(Instr::BuildDict { dst: dict, items: [].into() });
        }
        let groups = keywords.chunk_by(|a, b| a.arg.is_some() && b.arg.is_some()).flat_map(|named| named.chunks(CHUNK));
        for (index, group) in groups.enumerate() {
            let mut items = Vec::new();
            for keyword in group {
                items.extend(keyword.arg.as_ref().map(|name| self.string(name)));
                items.push(self.operand(&keyword.value)?);
            }
            let mapping = match *items {
                [mapping] => mapping,
                _ => self.produce(dict.0 + 1, (index == 0).then_some(dict), node, |dst| Instr::BuildDict {
                    dst,
                    items: items.into(),
                }),
            };
            if mapping != Src::Take(dict) {
                self.emit_at(node, Instr::MergeKeywords { dict, mapping, callee: kept(callee) });
            }
            self.top = dict.0 + 1;
        }
        Ok(Src::Take(dict))
    }

    /// Calls the function in `callee` with one argument.
    pub fn call_with(&mut self, dst: Reg, callee: Src, argument: Src) -> Src {
        self.emit(Instr::Call { dst, callee, args: CallArgs { values: [argument].into(), ..CallArgs::default() } });
        Src::Take(dst)
    }
}

pub fn reject_repeated(keywords: &[ast::Keyword]) -> Res {
    let names = keywords.iter().filter_map(|keyword| Some((keyword.arg.as_deref()?, keyword)));
    first_repeated(names)
        .map_or(Ok(()), |(name, keyword)| syntax_error(format!("keyword argument repeated: {name}"), keyword))
}

/// The first name that occurs for the second time, with its node.
pub fn first_repeated<'a, T>(names: impl Iterator<Item = (&'a str, T)>) -> Option<(&'a str, T)> {
    let mut names = names.peekable();
    let (first, _) = names.next()?;
    names.peek()?;
    let mut seen = IndexSet::from_iter([first]);
    names.find(|(name, _)| !seen.insert(name))
}
