//! Takes one piece of markup or text at a time, and finds the place and the kind of error that expat would.

use xmlparser::{Error as TokenError, StreamError, TextPos, Token, Tokenizer, XmlCharExt};

use super::{Budget, Doctype, Error, Event, Failure, Parser, plain, with_plain_newlines};

/// Text is reported in pieces of about this many bytes.
pub(super) const TEXT_PIECE: usize = 1 << 16;

impl Parser {
    /// Queues the events of what `text` starts with, and gives its length: 0 if it is incomplete and more may come.
    pub(super) fn read(
        &mut self,
        text: &str,
        is_final: bool,
        doctype: &mut Doctype,
        budget: Budget<'_>,
    ) -> Result<usize, Failure> {
        let had_doctype = self.has_doctype;
        let outcome = match text.as_bytes() {
            [b'<', b'!', b'D', ..] if !self.has_root && !self.has_doctype => self.doctype(text, doctype, budget),
            [b'<', b'/', name @ ..] if let Some(length) = self.close_plainly(name) => Ok(2 + length),
            [b'<', ..]
                if !self.open.is_empty()
                    && let Some(tag) = plain::start_tag(text) =>
            {
                self.open_element(tag, doctype, budget)
            }
            [b'<', ..] => self.markup(text, doctype, budget),
            _ if self.open.is_empty() => self.outside_root(text),
            [b'&', ..] => self.reference_in_content(text),
            _ if let Some(length) = plain::text_length(text, TEXT_PIECE) => {
                self.queue.push_back(Event::Text(text[..length].to_owned()));
                Ok(length)
            }
            _ => self.characters(text, is_final),
        };
        match outcome {
            Err((error, at)) if !is_final && had_doctype == self.has_doctype && may_be_cut_short(text, error, at) => {
                self.queue.clear();
                Ok(0)
            }
            outcome => outcome,
        }
    }

    fn outside_root(&self, text: &str) -> Result<usize, Failure> {
        let spaces = text.len() - text.trim_start_matches([' ', '\t', '\r', '\n']).len();
        if spaces > 0 || (self.next_place.byte == 0 && text.starts_with('\u{feff}')) {
            return Ok(if spaces > 0 { spaces } else { '\u{feff}'.len_utf8() });
        }
        // Expat takes this for a token of a doctype, and objects to the token or to its place.
        let name = text.find(|symbol: char| !symbol.is_xml_name()).unwrap_or(text.len());
        let allowed = if name == 0 { "\"'[]()|,>%#" } else { " \t\r\n>),[|%+*?" };
        Err(match text[name..].chars().next() {
            Some(next) if !allowed.contains(next) => (Error::InvalidToken, name),
            _ => (if self.has_root { Error::JunkAfterDocument } else { Error::Syntax }, 0),
        })
    }

    fn characters(&mut self, text: &str, is_final: bool) -> Result<usize, Failure> {
        let ends_here = |&(at, symbol): &(usize, char)| {
            matches!(symbol, '<' | '&')
                || !symbol.is_xml_char()
                || (symbol == ']' && text[at..].starts_with("]]>"))
                || (!is_final && matches!(&text.as_bytes()[at..], b"\r" | b"]" | b"]]"))
                || (at >= TEXT_PIECE && symbol != '\n')
        };
        match text.char_indices().find(ends_here).map_or(text.len(), |(at, _)| at) {
            0 if text.starts_with("]]>") => Err((Error::InvalidToken, 2)),
            0 if text.starts_with(['\r', ']']) => Ok(0),
            0 => Err((Error::InvalidToken, 0)),
            length => {
                self.queue.push_back(Event::Text(with_plain_newlines(&text[..length])));
                Ok(length)
            }
        }
    }

    fn markup(&mut self, text: &str, doctype: &mut Doctype, budget: Budget<'_>) -> Result<usize, Failure> {
        let is_declaration = text.starts_with("<?xml ");
        let is_first = self.next_place.line == 1 && self.next_place.column == u64::from(self.next_place.byte == 3);
        let is_epilog = self.has_root && self.open.is_empty();
        let is_miscellany = text.starts_with("<!-") || (text.starts_with("<?") && !is_declaration) || text.len() < 3;
        match text.as_bytes() {
            [_, b'/', ..] if self.open.is_empty() => return Err((Error::InvalidToken, 1)),
            _ if is_epilog && !is_miscellany => return Err((Error::JunkAfterDocument, 0)),
            _ if is_declaration && !is_first => return Err((Error::MisplacedDeclaration, 0)),
            [_, b'!', b'[', ..] if self.open.is_empty() => return Err((Error::Syntax, 0)),
            _ => {}
        }
        let mut tokens =
            if is_declaration { Tokenizer::from(text) } else { Tokenizer::from_fragment(text, 0..text.len()) };
        let token = next_token(&mut tokens, text)?;
        match token {
            Token::ElementStart { prefix, local, .. } => {
                return self.start_tag((prefix.as_str(), local.as_str()), tokens, text, doctype, budget);
            }
            Token::ElementEnd { .. } => self.end_tag(token.span().as_str())?,
            Token::Cdata { text, .. } => {
                let content = (!text.is_empty()).then(|| Event::Text(with_plain_newlines(&text)));
                self.queue.extend([Some(Event::StartCdata), content, Some(Event::EndCdata)].into_iter().flatten());
            }
            Token::ProcessingInstruction { target, content: Some(data), .. } if data.start() == target.end() => {
                return Err((Error::InvalidToken, data.start()));
            }
            Token::Declaration { standalone, .. } => {
                doctype.is_standalone = standalone == Some(true);
                self.queue.extend(miscellany(token));
            }
            _ => self.queue.extend(miscellany(token)),
        }
        Ok(token.span().end())
    }
}

/// A name that ends early, such as `a:`, is wrong only once its tag is closed.
fn may_be_cut_short(text: &str, error: Error, at: usize) -> bool {
    matches!(error, Error::UnclosedToken | Error::UnclosedCdata)
        || (error == Error::InvalidToken
            && text.starts_with('<')
            && text.get(at..).is_some_and(|rest| !rest.contains('>')))
}

pub(super) fn miscellany(token: Token<'_>) -> Option<Event> {
    Some(match token {
        Token::Declaration { version, encoding, standalone, .. } => Event::Declaration {
            version: version.to_string(),
            encoding: encoding.map(|name| name.to_string()),
            standalone,
        },
        Token::ProcessingInstruction { target, content, .. } => Event::Instruction {
            target: target.to_string(),
            data: with_plain_newlines(content.map_or("", |data| data.as_str())),
        },
        Token::Comment { text, .. } => Event::Comment(with_plain_newlines(&text)),
        _ => return None,
    })
}

pub(super) fn next_token<'a>(tokens: &mut Tokenizer<'a>, text: &str) -> Result<Token<'a>, Failure> {
    let start = tokens.stream().pos();
    tokens.next().ok_or((Error::UnclosedToken, 0))?.map_err(|error| diagnose(error, text, start))
}

/// The error of the token that starts at `start`.
fn diagnose(error: TokenError, text: &str, start: usize) -> Failure {
    let rest = text.get(start..).unwrap_or_default();
    // A name that starts well is wrong where it ends: after its colon.
    let in_name = |at: usize| {
        let name = text.get(at..).unwrap_or_default();
        let is_started = name.starts_with(|first: char| first.is_xml_name_start() && first != ':');
        at + name.find(':').filter(|_| is_started).map_or(0, |colon| colon + 1)
    };
    let at = match error {
        TokenError::InvalidDeclaration(cause, _) if text.contains("?>") => {
            return (Error::BadDeclaration, offset_of_cause(cause, text).unwrap_or(0));
        }
        TokenError::InvalidDeclaration(..) => text.len(),
        TokenError::InvalidCdata(cause, _) => match offset_of_cause(cause, text).filter(|&at| at < text.len()) {
            Some(at) => at,
            None => return (Error::UnclosedCdata, text.len()),
        },
        TokenError::InvalidComment(StreamError::InvalidCommentData | StreamError::InvalidCommentEnd, _) => {
            rest.get(4..).and_then(|body| body.find("--")).map_or(start, |dashes| start + dashes + 6)
        }
        TokenError::InvalidElement(StreamError::InvalidName, _)
        | TokenError::InvalidPI(StreamError::InvalidName, _) => {
            in_name(start + 1 + usize::from(rest.starts_with("</") || rest.starts_with("<?")))
        }
        TokenError::InvalidAttribute(StreamError::InvalidName, _) => in_name(text.len() - rest.trim_start().len()),
        TokenError::InvalidComment(cause, _)
        | TokenError::InvalidPI(cause, _)
        | TokenError::InvalidDoctype(cause, _)
        | TokenError::InvalidEntity(cause, _)
        | TokenError::InvalidElement(cause, _)
        | TokenError::InvalidAttribute(cause, _)
        | TokenError::InvalidCharData(cause, _) => offset_of_cause(cause, text).unwrap_or(text.len()),
        TokenError::UnknownToken(_) => {
            let shared = |opening: &str| opening.bytes().zip(rest.bytes()).take_while(|(a, b)| a == b).count();
            start + ["<!--", "<![CDATA[", "<!DOCTYPE"].map(shared).into_iter().max().unwrap_or(0)
        }
    };
    if at < text.len() && text.is_char_boundary(at) { (Error::InvalidToken, at) } else { (Error::UnclosedToken, 0) }
}

fn offset_of_cause(cause: StreamError, text: &str) -> Option<usize> {
    let (StreamError::NonXmlChar(_, TextPos { row, col })
    | StreamError::InvalidChar(_, _, TextPos { row, col })
    | StreamError::InvalidCharMultiple(_, _, TextPos { row, col })
    | StreamError::InvalidQuote(_, TextPos { row, col })
    | StreamError::InvalidSpace(_, TextPos { row, col })
    | StreamError::InvalidString(_, TextPos { row, col })) = cause
    else {
        return None;
    };
    let line_start: usize = text.split_inclusive('\n').take(row as usize - 1).map(str::len).sum();
    text[line_start..].char_indices().nth(col as usize - 1).map(|(at, _)| line_start + at)
}
