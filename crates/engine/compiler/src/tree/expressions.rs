//! Expressions, parameters and arguments.

use montane_bytecode::Conversion;
use ruff_python_ast::str_prefix::StringLiteralPrefix;
use ruff_python_ast::{self as ast, CmpOp, Expr, ExprContext, InterpolatedStringElements, Operator};

use super::*;
use crate::error::syntax_error;
use crate::{deeper, literal};

/// The `values` of a `JoinedStr` or `TemplateStr` so far.
#[derive(Default)]
struct Joined {
    written: usize,
    /// Literal text that is not written yet.
    text: Vec<u8>,
    range: Option<TextRange>,
}

impl Joined {
    fn cover(&mut self, range: TextRange) {
        self.range = Some(self.range.map_or(range, |so_far| so_far.cover(range)));
    }
}

impl Writer<'_> {
    pub fn exprs(&mut self, exprs: &[Expr]) -> Res<&mut Self> {
        self.list(exprs, Self::expr)
    }

    pub fn optional(&mut self, expr: Option<&Expr>) -> Res<&mut Self> {
        match expr {
            Some(expr) => self.expr(expr),
            None => Ok(self.none()),
        }
    }

    pub fn expr(&mut self, expr: &Expr) -> Res<&mut Self> {
        let class = deeper(|| self.fields(expr))?;
        Ok(self.node(class, expr))
    }

    fn fields(&mut self, expr: &Expr) -> Res<&'static str> {
        let (class, _) = match expr {
            Expr::BoolOp(it) => ("BoolOp", self.bare(if it.op.is_and() { "And" } else { "Or" }).exprs(&it.values)?),
            Expr::Named(it) => ("NamedExpr", self.expr(&it.target)?.expr(&it.value)?),
            Expr::BinOp(it) => ("BinOp", self.expr(&it.left)?.bare(operator(it.op)).expr(&it.right)?),
            Expr::UnaryOp(it) => ("UnaryOp", self.bare(unary(it.op)).expr(&it.operand)?),
            Expr::Lambda(it) => ("Lambda", self.parameters(it.parameters.as_deref())?.expr(&it.body)?),
            Expr::If(it) => ("IfExp", self.expr(&it.test)?.expr(&it.body)?.expr(&it.orelse)?),
            Expr::Dict(it) => ("Dict", self.list(it.iter_keys(), Self::optional)?.list(it.iter_values(), Self::expr)?),
            Expr::Set(it) => ("Set", self.exprs(&it.elts)?),
            Expr::ListComp(it) => ("ListComp", self.expr(&it.elt)?.clauses(&it.generators)?),
            Expr::SetComp(it) => ("SetComp", self.expr(&it.elt)?.clauses(&it.generators)?),
            Expr::DictComp(it) => {
                ("DictComp", self.optional(it.key.as_deref())?.expr(&it.value)?.clauses(&it.generators)?)
            }
            Expr::Generator(it) => ("GeneratorExp", self.expr(&it.elt)?.clauses(&it.generators)?),
            Expr::Await(it) => ("Await", self.expr(&it.value)?),
            Expr::Yield(it) => ("Yield", self.optional(it.value.as_deref())?),
            Expr::YieldFrom(it) => ("YieldFrom", self.expr(&it.value)?),
            Expr::Compare(it) => {
                self.expr(&it.left)?.list(&it.ops, |this, &op| Ok(this.bare(comparison(op))))?;
                ("Compare", self.exprs(&it.comparators)?)
            }
            Expr::Call(it) => {
                ("Call", self.expr(&it.func)?.exprs(&it.arguments.args)?.keywords(&it.arguments.keywords)?)
            }
            Expr::FString(it) => ("JoinedStr", self.f_string(it)?),
            Expr::TString(it) => {
                let mut joined = Joined::default();
                it.value
                    .iter()
                    .try_for_each(|it| self.elements(&mut joined, &it.elements, it.flags.prefix().is_raw(), true))?;
                ("TemplateStr", self.end_joined(joined))
            }
            Expr::Attribute(it) => ("Attribute", self.expr(&it.value)?.name(&it.attr).context(it.ctx)),
            Expr::Subscript(it) => ("Subscript", self.expr(&it.value)?.expr(&it.slice)?.context(it.ctx)),
            Expr::Starred(it) => ("Starred", self.expr(&it.value)?.context(it.ctx)),
            Expr::Name(it) => ("Name", self.name(&it.id).context(it.ctx)),
            Expr::List(it) => ("List", self.exprs(&it.elts)?.context(it.ctx)),
            Expr::Tuple(it) => ("Tuple", self.exprs(&it.elts)?.context(it.ctx)),
            Expr::Slice(it) => (
                "Slice",
                self.optional(it.lower.as_deref())?.optional(it.upper.as_deref())?.optional(it.step.as_deref())?,
            ),
            _ => {
                let Some(value) = literal::constant(expr, self.text)? else {
                    return syntax_error("invalid syntax", expr);
                };
                let prefix = expr.as_string_literal_expr().map(|it| it.value.first_literal_flags().prefix());
                self.value(value);
                ("Constant", if prefix == Some(StringLiteralPrefix::Unicode) { self.name("u") } else { self.none() })
            }
        };
        Ok(class)
    }

    fn context(&mut self, context: ExprContext) -> &mut Self {
        self.bare(match context {
            ExprContext::Store => "Store",
            ExprContext::Del => "Del",
            ExprContext::Load | ExprContext::Invalid => "Load",
        })
    }

    fn clauses(&mut self, clauses: &[ast::Comprehension]) -> Res<&mut Self> {
        self.list(clauses, |this, it| {
            Ok(this.expr(&it.target)?.expr(&it.iter)?.exprs(&it.ifs)?.int(it.is_async).bare("comprehension"))
        })
    }

    pub fn keywords(&mut self, keywords: &[ast::Keyword]) -> Res<&mut Self> {
        self.list(keywords, |this, it| Ok(this.optional_name(&it.arg).expr(&it.value)?.node("keyword", it)))
    }

    pub fn parameters(&mut self, all: Option<&ast::Parameters>) -> Res<&mut Self> {
        let empty = ast::Parameters::default();
        let all = all.unwrap_or(&empty);
        fn plain<'w, 'a>(this: &'w mut Writer<'a>, it: &ast::ParameterWithDefault) -> Res<&'w mut Writer<'a>> {
            this.parameter(Some(&it.parameter))
        }
        self.list(&all.posonlyargs, plain)?.list(&all.args, plain)?.parameter(all.vararg.as_deref())?;
        self.list(&all.kwonlyargs, plain)?.list(&all.kwonlyargs, |this, it| this.optional(it.default()))?;
        let defaults = all.posonlyargs.iter().chain(&all.args).filter_map(|it| it.default());
        Ok(self.parameter(all.kwarg.as_deref())?.list(defaults, Self::expr)?.bare("arguments"))
    }

    fn parameter(&mut self, parameter: Option<&ast::Parameter>) -> Res<&mut Self> {
        let Some(it) = parameter else { return Ok(self.none()) };
        Ok(self.name(&it.name).optional(it.annotation())?.none().node("arg", TextRange::new(it.name.start(), it.end())))
    }

    fn f_string(&mut self, expr: &ast::ExprFString) -> Res<&mut Self> {
        let mut joined = Joined::default();
        for part in &expr.value {
            match part {
                ast::FStringPart::FString(it) => {
                    self.elements(&mut joined, &it.elements, it.flags.prefix().is_raw(), false)?
                }
                ast::FStringPart::Literal(it) => {
                    literal::push_part(&mut joined.text, it, self.text);
                    joined.cover(it.range);
                }
            }
        }
        Ok(self.end_joined(joined))
    }

    fn elements(
        &mut self,
        joined: &mut Joined,
        elements: &InterpolatedStringElements,
        raw: bool,
        is_template: bool,
    ) -> Res {
        for element in elements {
            let before = joined.text.len();
            let field = literal::push_element(&mut joined.text, element, raw, self.text);
            if joined.text.len() > before {
                joined.cover(element.range());
            }
            let Some(field) = field else { continue };
            self.end_text(joined).expr(&field.expression)?;
            if is_template {
                self.name(&literal::field_expression(field, self.text));
            }
            self.int(literal::conversion(field).map_or(-1, |conversion| match conversion {
                Conversion::Str => i64::from(b's'),
                Conversion::Repr => i64::from(b'r'),
                Conversion::Ascii => i64::from(b'a'),
            }));
            if let Some(spec) = &field.format_spec {
                let mut inner = Joined::default();
                deeper(|| self.elements(&mut inner, &spec.elements, raw, false))?;
                self.end_joined(inner).node("JoinedStr", spec.range.sub_start(1.into()));
            } else {
                self.none();
            }
            self.node(if is_template { "Interpolation" } else { "FormattedValue" }, field);
            joined.written += 1;
        }
        Ok(())
    }

    fn end_text(&mut self, joined: &mut Joined) -> &mut Self {
        let Some(range) = joined.range.take().filter(|_| !joined.text.is_empty()) else { return self };
        joined.written += 1;
        self.value(Const::Str(std::mem::take(&mut joined.text).into())).none().node("Constant", range)
    }

    fn end_joined(&mut self, mut joined: Joined) -> &mut Self {
        self.end_text(&mut joined).push(Step::List(joined.written))
    }
}

pub fn operator(op: Operator) -> &'static str {
    ["Add", "Sub", "Mult", "MatMult", "Div", "Mod", "Pow", "LShift", "RShift", "BitOr", "BitXor", "BitAnd", "FloorDiv"]
        [op as usize]
}

fn unary(op: ast::UnaryOp) -> &'static str {
    ["Invert", "Not", "UAdd", "USub"][op as usize]
}

fn comparison(op: CmpOp) -> &'static str {
    ["Eq", "NotEq", "Lt", "LtE", "Gt", "GtE", "Is", "IsNot", "In", "NotIn"][op as usize]
}
