//! Reads a crate's sources as text, and finds what each file imports and which types it extends.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The files of a crate by module path, such as `plan::hit`. The root's path is empty.
pub struct Crate(pub BTreeMap<String, File>);

#[derive(Default)]
pub struct File {
    /// Each path that the file names, from the crate's root, after the name that it binds.
    paths: Vec<(String, Vec<String>)>,
    /// The macros that it defines. Exported ones are named from the root.
    macros: Vec<String>,
    pub impls: Vec<InherentImpl>,
}

pub struct InherentImpl {
    pub type_name: String,
    pub only_pub_fns: bool,
}

impl Crate {
    pub fn read(folder: &Path) -> Self {
        let (mut pending, mut files) = (vec![folder.to_owned()], Vec::new());
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
                files.push((name, std::fs::read_to_string(&path).unwrap()));
            }
        }
        assert!(files.len() > 1, "{} holds no modules", folder.display());
        Self::parse(files.iter().map(|(name, text)| (name.as_str(), text.as_str())))
    }

    /// Takes each file's name, such as `plan/hit.rs`, and its text.
    pub fn parse<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let files = files.into_iter().map(|(name, text)| {
            let module = name.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
            let module = if module == "lib" || module == "main" { String::new() } else { module };
            let tokens = tokens(text);
            let macros = tokens.windows(3).filter(|words| words[0] == "macro_rules");
            let macros = macros.map(|words| words[2].to_owned()).collect();
            let file =
                File { paths: paths(&module, &tokens), macros, impls: inherent_impls(&tokens) };
            (module, file)
        });
        Self(files.collect())
    }

    /// Each file, paired with each other file that defines something it names.
    pub fn imports(&self) -> BTreeSet<(&str, &str)> {
        let pairs = self.0.iter().flat_map(|(module, file)| {
            file.paths.iter().map(|(_, path)| (module.as_str(), self.resolve(path)))
        });
        pairs.filter(|(from, to)| from != to).collect()
    }

    /// The file that defines what `module` calls `name`, if `module` takes it from another.
    pub fn origin(&self, module: &str, name: &str) -> Option<&str> {
        let mut paths = self.0[module].paths.iter().filter(|(bound, _)| bound == name);
        paths.find_map(|(_, path)| {
            let is_inside = path.len() > 1 && path[..path.len() - 1].join("::") == module;
            (!is_inside).then(|| self.resolve(path))
        })
    }

    /// The file that defines what `path` names. Named re-exports are followed, and globs are not.
    fn resolve(&self, path: &[String]) -> &str {
        let file = |length| Some((length, self.0.get_key_value(&path[..length].join("::"))?.0));
        let (length, module) = (0..=path.len()).rev().find_map(file).expect("a crate has a root");
        let Some(name) = path.get(length) else { return module };
        let exporter = self.0.iter().find(|(_, file)| length == 0 && file.macros.contains(name));
        self.origin(module, name).unwrap_or(exporter.map_or(module, |(exporter, _)| exporter))
    }
}

/// Words, `::`, `->` and single marks, without comments, strings and characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let past = |start: usize, end: &str| start + text[start..].find(end).unwrap() + end.len();
        let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let hashes = text[word..].bytes().take_while(|&byte| byte == b'#').count();
        let is_raw = matches!(&text[..word], "r" | "br") && text[word + hashes..].starts_with('"');
        let (length, is_code) = match first {
            '/' if text.starts_with("//") => (text.find('\n').unwrap_or(text.len()), false),
            '/' if text.starts_with("/*") => (past(2, "*/"), false),
            '\'' if text.starts_with("'\\") => (past(3, "'"), false),
            '\'' if text.chars().nth(2) == Some('\'') => (past(1, "'"), false),
            '"' => {
                let mut end = 1;
                while text.as_bytes()[end] != b'"' {
                    end += if text.as_bytes()[end] == b'\\' { 2 } else { 1 };
                }
                (end + 1, false)
            }
            _ if is_raw => (past(word + hashes + 1, &format!("\"{}", "#".repeat(hashes))), false),
            _ if text.starts_with("::") || text.starts_with("->") => (2, true),
            _ => (word.max(first.len_utf8()), !first.is_whitespace()),
        };
        tokens.extend(is_code.then_some(&text[..length]));
        text = &text[length..];
    }
    tokens
}

/// The place of the mark that closes the `{` or `<` at `start`.
fn closing(tokens: &[&str], start: usize) -> usize {
    let (open, close) = if tokens[start] == "{" { ("{", "}") } else { ("<", ">") };
    let mut depth = 0;
    let closes = |&place: &usize| {
        depth += i32::from(tokens[place] == open) - i32::from(tokens[place] == close);
        depth == 0
    };
    (start..tokens.len()).find(closes).expect("brackets are balanced")
}

/// Every path that starts at `crate`, `super`, `self` or a child module, in a `use` or inline.
fn paths(module: &str, tokens: &[&str]) -> Vec<(String, Vec<String>)> {
    let (mut children, mut inline_modules) = (Vec::new(), Vec::new());
    for place in 0..tokens.len() {
        match tokens[place..] {
            ["mod", name, ";", ..] => children.push(name),
            ["mod", name, "{", ..] => {
                inline_modules.push((name, place..closing(tokens, place + 2)))
            }
            _ => {}
        }
    }
    let (mut found, mut place) = (Vec::new(), 0);
    while place < tokens.len() {
        let is_start = matches!(tokens[place], "crate" | "super" | "self")
            || children.contains(&tokens[place]);
        let is_first = place == 0 || !matches!(tokens[place - 1], "::" | ".");
        if !(is_start && is_first && tokens.get(place + 1) == Some(&"::")) {
            place += 1;
            continue;
        }
        let inline = inline_modules.iter().filter(|(_, span)| span.contains(&place));
        let scope = module.split_terminator("::").chain(inline.map(|&(name, _)| name));
        place = expand(tokens, place, scope.map(str::to_owned).collect(), &mut found);
    }
    found
}

/// Adds each leaf of the path tree at `place` to `found`, and returns where the tree ends.
fn expand(
    tokens: &[&str],
    mut place: usize,
    mut path: Vec<String>,
    found: &mut Vec<(String, Vec<String>)>,
) -> usize {
    match tokens[place] {
        "{" => {
            let end = closing(tokens, place);
            while place + 1 < end {
                place = expand(tokens, place + 1, path.clone(), found);
            }
            return end + 1;
        }
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        "self" => {}
        name => path.push(name.to_owned()),
    }
    let (name, length) = match tokens[place + 1..] {
        ["::", next, ..] if next != "<" => return expand(tokens, place + 2, path, found),
        ["as", alias, ..] => (alias.to_owned(), 3),
        _ => (path.last().cloned().unwrap_or_default(), 1),
    };
    found.push((name, path));
    place + length
}

/// The `impl T` blocks. An `impl` in a signature is no block, and one in a macro names no type.
fn inherent_impls(tokens: &[&str]) -> Vec<InherentImpl> {
    let begins_item =
        |place: usize| place == 0 || matches!(tokens[place - 1], ";" | "{" | "}" | "]");
    let starts = (0..tokens.len()).filter(|&place| tokens[place] == "impl" && begins_item(place));
    let block = |start: usize| {
        let start = if tokens[start + 1] == "<" { closing(tokens, start + 1) } else { start } + 1;
        let open = (start..tokens.len()).find(|&place| tokens[place] == "{")?;
        let header = tokens[start..open].split(|&token| token == "where").next()?;
        let type_name = header.split(|&token| token == "<").next()?.last()?.to_string();
        let body = &tokens[open..closing(tokens, open)];
        let only_pub_fns = (1..body.len())
            .filter(|&place| body[place] == "fn" && body[place + 1] != "(")
            .all(|place| matches!(body[..place], [.., "pub"] | [.., "pub", "const"]));
        (!header.contains(&"for") && !header.contains(&"$"))
            .then_some(InherentImpl { type_name, only_pub_fns })
    };
    starts.filter_map(block).collect()
}
