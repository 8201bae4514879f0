//! f-strings and t-strings.

use ruff_python_ast::{InterpolatedElement, InterpolatedStringElements};

use super::displays::CHUNK;
use super::*;
use crate::literal::conversion;

/// A string being put together.
#[derive(Default)]
struct Parts {
    /// The first register of the operands.
    mark: u32,
    operands: Vec<Src>,
    /// The literal text after them.
    text: Vec<u8>,
}

impl<'a> Generator<'a> {
    pub fn f_string(&mut self, expr: &'a ast::ExprFString, hint: Option<Reg>) -> Res<Src> {
        let mut parts = Parts { mark: self.top, ..Parts::default() };
        for part in &expr.value {
            match part {
                ast::FStringPart::Literal(it) => literal::push_part(&mut parts.text, it, self.program.text),
                ast::FStringPart::FString(it) => self.elements(&mut parts, &it.elements, it.flags.prefix().is_raw())?,
            }
        }
        Ok(self.join(parts, hint, expr.range))
    }

    fn elements(&mut self, parts: &mut Parts, elements: &'a InterpolatedStringElements, raw: bool) -> Res {
        for element in elements {
            let Some(field) = literal::push_element(&mut parts.text, element, raw, self.program.text) else { continue };
            self.end_text(parts);
            if parts.operands.len() >= CHUNK {
                let so_far =
                    Parts { mark: parts.mark, operands: std::mem::take(&mut parts.operands), text: Vec::new() };
                parts.operands.push(self.join(so_far, None, field.range));
            }
            let mark = self.top;
            let mut value = self.operand(&field.expression)?;
            if let Some(conversion) = conversion(field) {
                value = self.produce(mark, None, field, |dst| Instr::Convert { dst, src: value, conversion });
            }
            let spec = self.format_spec(field, raw)?;
            parts.operands.push(self.produce(mark, None, field, |dst| Instr::Format { dst, value, spec }));
        }
        Ok(())
    }

    fn format_spec(&mut self, field: &'a InterpolatedElement, raw: bool) -> Res<Option<Src>> {
        let Some(spec) = &field.format_spec else { return Ok(None) };
        let mut parts = Parts { mark: self.top, ..Parts::default() };
        deeper(|| self.elements(&mut parts, &spec.elements, raw))?;
        Ok(Some(self.join(parts, None, spec.range)))
    }

    fn end_text(&mut self, parts: &mut Parts) {
        if !parts.text.is_empty() {
            parts.operands.push(self.constant(Const::Str(std::mem::take(&mut parts.text).into())));
        }
    }

    fn join(&mut self, mut parts: Parts, hint: Option<Reg>, node: TextRange) -> Src {
        self.end_text(&mut parts);
        match *parts.operands {
            [] => self.string(""),
            [only] => only,
            _ => self.produce(parts.mark, hint, node, |dst| Instr::BuildString { dst, parts: parts.operands.into() }),
        }
    }

    pub fn t_string(&mut self, expr: &'a ast::ExprTString) -> Res<Src> {
        let mark = self.top;
        let (mut strings, mut fields, mut text) = (Vec::new(), Vec::new(), Vec::new());
        for part in expr.value.iter() {
            let raw = part.flags.prefix().is_raw();
            for element in &part.elements {
                let Some(field) = literal::push_element(&mut text, element, raw, self.program.text) else { continue };
                strings.push(self.constant(Const::Str(std::mem::take(&mut text).into())));
                fields.push(self.template_field(field, raw)?);
            }
        }
        strings.push(self.constant(Const::Str(text.into())));
        let args = [strings, fields].map(|items| self.tuple_of(items, mark, None, expr.range));
        self.top = mark;
        let dst = self.temporary();
        self.at(expr);
        Ok(self.intrinsic(dst, intrinsics::BUILD_TEMPLATE, &args))
    }

    fn template_field(&mut self, field: &'a InterpolatedElement, raw: bool) -> Res<Src> {
        let value = self.evaluate_to_temporary(&field.expression)?;
        let spec = self.format_spec(field, raw)?.unwrap_or_else(|| self.string(""));
        let written = self.string(&literal::field_expression(field, self.program.text));
        let conversion = match conversion(field) {
            None => self.none(),
            Some(Conversion::Str) => self.string("s"),
            Some(Conversion::Repr) => self.string("r"),
            Some(Conversion::Ascii) => self.string("a"),
        };
        self.top = value.0 + 1;
        Ok(self.intrinsic(value, intrinsics::BUILD_INTERPOLATION, &[Src::Take(value), written, conversion, spec]))
    }
}
