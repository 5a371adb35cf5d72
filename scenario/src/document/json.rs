//! JSON with positions. `serde_json` gives none for values, but it takes its input from a reader one
//! byte at a time, so a reader that counts knows where the parser is.

use std::cell::Cell;
use std::{fmt, io};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::error::FileProblem;
use super::node::{Node, Parsed, Value, check_depth};

pub(super) fn parse(text: &str) -> Parsed {
    let source = Source { text, taken: Cell::new(0), refusal: Cell::new(None) };
    let mut parser = serde_json::Deserializer::from_reader(&source);
    let root = Seed { source: &source, depth: 0 }.deserialize(&mut parser);
    root.and_then(|root| parser.end().map(|()| root)).map_err(|error| {
        source.refusal.take().unwrap_or_else(|| {
            let message = error.to_string();
            let reason = message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
            let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset = earlier_lines.map(str::len).sum::<usize>() + error.column();
            let reason = format!("not valid JSON: {reason}");
            (offset.saturating_sub(1), FileProblem::Syntax { reason })
        })
    })
}

struct Source<'a> {
    text: &'a str,
    taken: Cell<usize>,
    /// A fault that is not the parser's own, which its error type cannot carry.
    refusal: Cell<Option<(usize, FileProblem)>>,
}

impl Source<'_> {
    /// Where the next token begins. The parser has just taken its first byte or the colon before it.
    fn token_offset(&self) -> usize {
        let last = self.taken.get().saturating_sub(1);
        let bytes = self.text.bytes().skip(last);
        last + bytes.take_while(|&byte| byte == b':' || byte.is_ascii_whitespace()).count()
    }

    fn pass<T, E: de::Error>(&self, parsed: Parsed<T>) -> Result<T, E> {
        parsed.map_err(|refusal| {
            self.refusal.set(Some(refusal));
            E::custom("refused")
        })
    }
}

impl io::Read for &Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&self.text.as_bytes()[self.taken.get()..]).read(buffer)?;
        self.taken.set(self.taken.get() + count);
        Ok(count)
    }
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    source: &'a Source<'a>,
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        let offset = self.source.token_offset();
        self.source.pass(check_depth(self.depth, offset))?;
        let visitor = Self { depth: self.depth + 1, ..self };
        // With `serde_json/arbitrary_precision`, which any crate can enable, `deserialize_any` makes a
        // table of a fraction. `deserialize_f64` visits any number as what it is, an integer too.
        let value = match self.source.text.as_bytes().get(offset) {
            Some(b'-' | b'0'..=b'9') => deserializer.deserialize_f64(visitor)?,
            _ => deserializer.deserialize_any(visitor)?,
        };
        Ok(Node { offset, value })
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Integer(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Integer(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(Node { offset, value: Value::Text(key) }) = table.next_key_seed(self)? {
            entries.push((key, Node { offset, ..table.next_value_seed(self)? }));
        }
        self.source.pass(Value::table(entries))
    }
}
