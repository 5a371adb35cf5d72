//! `--report`: one HTML page that needs no other file and no network.

mod film;

use maniple::scenario::{Battle, StudyResult};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::wording::shell_word;
use film::Film;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str =
    concat!(include_str!("charts.js"), include_str!("map.js"), include_str!("page.js"));

/// What a page is about.
pub struct Report<'a> {
    pub title: &'a str,
    /// The words of a command that fights this battle once, but for its seed.
    pub command: &'a [String],
    pub battle: &'a Battle,
    pub study: &'a StudyResult,
}

impl Report<'_> {
    /// Fights the study's first run again, for the map.
    pub fn page(&self) -> Result<String, Failure> {
        let film = Film::shoot(self.battle, self.study.seed)
            .map_err(|error| Failure::Call(format!("the battle stopped: {error}")))?;
        let words: Vec<_> = self.command.iter().map(|word| shell_word(word)).collect();
        let commands: Vec<_> = (self.study.outliers.iter())
            .map(|outlier| format!("{} --seed {}", words.join(" "), outlier.seed))
            .collect();
        // JavaScript would round a large seed that came as a number.
        let seed = self.study.seed.to_string();
        Ok(assemble(&json!({
            "title": self.title, "seed": seed, "study": self.study, "film": film, "commands": commands,
        })))
    }
}

fn assemble(data: &Value) -> String {
    // With no `<`, no name can end the element. The data goes in last, so none can pass for a marker.
    let data = data.to_string().replace('<', "\\u003c");
    PAGE.replace("/*style*/", STYLE).replace("/*script*/", SCRIPT).replacen("/*data*/", &data, 1)
}
