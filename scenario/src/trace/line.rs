//! One line of JSON.

use std::io::Write;

use serde::Serialize;

use super::fields::{Field, Fields};

/// The text of a line, in a buffer that the next line uses again.
#[derive(Default)]
pub(super) struct Line {
    bytes: Vec<u8>,
}

impl Line {
    /// The line that holds what `fill` adds.
    pub fn build(&mut self, fill: impl FnOnce(&mut Self)) -> &[u8] {
        self.bytes.clear();
        self.object(fill);
        self.bytes.push(b'\n');
        &self.bytes
    }

    pub fn object(&mut self, fill: impl FnOnce(&mut Self)) {
        self.enclose(*b"{}", fill);
    }

    pub fn list(&mut self, fill: impl FnOnce(&mut Self)) {
        self.enclose(*b"[]", fill);
    }

    /// Begins an entry of an object.
    pub fn key(&mut self, key: &str) -> &mut Self {
        self.item().json(key);
        self.bytes.push(b':');
        self
    }

    /// Begins an entry of a list.
    pub fn item(&mut self) -> &mut Self {
        if !matches!(self.bytes.last(), Some(b'{' | b'[')) {
            self.bytes.push(b',');
        }
        self
    }

    pub fn value<'a>(&mut self, field: impl Into<Field<'a>>) {
        match field.into() {
            Field::Null => self.json(()),
            Field::Flag(flag) => self.json(flag),
            Field::Whole(number) => self.json(number),
            Field::Number(number) => self.number(number),
            Field::Word(word) => self.json(word),
            Field::Entity(entity) => {
                write!(self.bytes, "\"{entity}\"").expect("a vector takes any write");
            }
        }
    }

    /// Most readers parse an `f64` and then round it. For a rare `f32`, that takes the shortest
    /// digits to its neighbour, so it is written in full.
    fn number(&mut self, number: f32) {
        let start = self.bytes.len();
        self.json(number);
        let read = serde_json::from_slice::<f64>(&self.bytes[start..]);
        if read.is_ok_and(|read| read as f32 != number) {
            self.bytes.truncate(start);
            self.json(f64::from(number));
        }
    }

    fn enclose(&mut self, [open, close]: [u8; 2], fill: impl FnOnce(&mut Self)) {
        self.bytes.push(open);
        fill(self);
        self.bytes.push(close);
    }

    fn json(&mut self, value: impl Serialize) {
        serde_json::to_writer(&mut self.bytes, &value).expect("a vector takes any write");
    }
}

impl Fields for Line {
    fn take(&mut self, name: &'static str, field: Field) {
        self.key(name).value(field);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_read_back_the_same_directly_or_through_f64() {
        for number in [0.1, 16_777_216.0, f32::MAX, f32::from_bits(1), 7.038531e-26] {
            let mut line = Line::default();
            line.value(number);
            let text = str::from_utf8(&line.bytes).unwrap();
            assert_eq!(text.parse::<f32>().unwrap(), number);
            assert_eq!(text.parse::<f64>().unwrap() as f32, number);
        }
    }

    #[test]
    fn names_stay_text() {
        let mut line = Line::default();
        let text = line.build(|line| {
            line.key("a\"{").value("[\n");
            line.key("b").list(|_| {});
        });
        assert_eq!(text, b"{\"a\\\"{\":\"[\\n\",\"b\":[]}\n");
    }
}
