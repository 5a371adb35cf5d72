use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::error::FileProblem;
use super::node::{Node, Parsed, Value, check_depth};

pub(super) fn parse(text: &str) -> Parsed {
    check_inline_depth(text)?;
    let root = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        (offset, FileProblem::Syntax { reason: format!("not valid TOML: {}", error.message()) })
    })?;
    convert(DeValue::Table(root.into_inner()), 0, 0)
}

/// The parser limits brackets and dotted keys apart, and together they can nest deeply enough to
/// overflow the stack when its tree is dropped. This counts both before there is a tree.
fn check_inline_depth(text: &str) -> Parsed<()> {
    let mut open = Vec::new();
    let mut depth = 0;
    for token in Source::new(text).lex() {
        match token.kind() {
            TokenKind::Dot => depth += 1,
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => {
                depth += 1;
                open.push(depth);
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => {
                open.pop();
                depth = open.last().copied().unwrap_or(0);
            }
            TokenKind::Comma | TokenKind::Newline => depth = open.last().copied().unwrap_or(0),
            _ => {}
        }
        check_depth(depth, token.span().start())?;
    }
    Ok(())
}

fn convert(value: DeValue, offset: usize, depth: usize) -> Parsed {
    check_depth(depth, offset)?;
    let bad_number = || (offset, FileProblem::invalid("the number is out of range"));
    let value = match value {
        DeValue::Boolean(flag) => Value::Flag(flag),
        DeValue::Integer(number) => match i128::from_str_radix(number.as_str(), number.radix()) {
            Ok(number) => Value::Integer(number),
            Err(_) if number.radix() == 10 => {
                Value::Float(number.as_str().parse().map_err(|_| bad_number())?)
            }
            Err(_) => return Err(bad_number()),
        },
        DeValue::Float(number) => Value::Float(number.as_str().parse().map_err(|_| bad_number())?),
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Datetime(_) => Value::Date,
        DeValue::Array(items) => {
            let items = items.into_iter().map(|item| {
                let offset = item.span().start;
                convert(item.into_inner(), offset, depth + 1)
            });
            Value::List(items.collect::<Parsed<_>>()?)
        }
        DeValue::Table(entries) => {
            let entries = entries.into_iter().map(|(key, value)| {
                let node = convert(value.into_inner(), key.span().start, depth + 1)?;
                Ok((key.into_inner().into_owned(), node))
            });
            Value::table(entries.collect::<Parsed<_>>()?)?
        }
    };
    Ok(Node { offset, value })
}
