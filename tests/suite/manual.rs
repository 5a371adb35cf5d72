//! The manual's links lead somewhere, and its examples are tested.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use maniple::scenario::{Battle, BattleOptions, Document, Format, Ruleset, Scenario};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Page {
    path: PathBuf,
    /// What stands outside the fenced blocks.
    prose: String,
    /// Each block's language and text.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let parts = || text.split("\n```");
        let blocks = parts().skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
        let blocks = blocks.map(|(language, code)| (language.into(), format!("{code}\n")));
        Self { path, prose: parts().step_by(2).collect(), blocks: blocks.collect() }
    }

    fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    /// Its path below `docs`, as the index links to it.
    fn link(&self) -> String {
        let below = self.path.strip_prefix(Path::new(ROOT).join("docs")).unwrap();
        below.to_str().unwrap().replace('\\', "/")
    }

    fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter(move |block| block.0 == language).map(|block| &*block.1)
    }

    fn links(&self) -> impl Iterator<Item = &str> {
        let links = self.prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        links.filter(|link| !link.starts_with("https://"))
    }

    /// As GitHub makes them from the headings.
    fn anchors(&self) -> impl Iterator<Item = String> {
        self.prose.lines().filter(|line| line.starts_with('#')).map(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|sign: char| !sign.is_alphanumeric() && !"-_".contains(sign), "")
        })
    }

    fn resolves(&self, link: &str) -> bool {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let path = self.path.with_file_name(if file.is_empty() { self.name() } else { file });
        path.exists() && (anchor.is_empty() || Self::read(path).anchors().any(|one| one == anchor))
    }
}

fn page(path: &str) -> Page {
    Page::read(Path::new(ROOT).join(path))
}

fn manual() -> Vec<Page> {
    let (mut pages, mut paths) = (Vec::new(), vec![Path::new(ROOT).join("docs")]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension() == Some("md".as_ref()) {
            pages.push(Page::read(path));
        }
    }
    pages
}

#[test]
fn every_link_and_anchor_resolves() {
    let readme = page("README.md");
    assert!(readme.resolves("docs/reference/ordering.md#phases"));
    assert!(
        !readme.resolves("docs/reference/ordering.md#fazes") && !readme.resolves("docs/order.md")
    );

    let mut broken = Vec::new();
    for page in manual().iter().chain([&readme, &page("CONTRIBUTING.md"), &page("CHANGELOG.md")]) {
        let links = page.links().filter(|link| !page.resolves(link));
        broken.extend(links.map(|link| format!("{}: {link}", page.path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_lists_every_page() {
    let (index, pages) = (page("docs/README.md"), manual());
    let listed: BTreeSet<_> = index.links().chain(["README.md"]).collect();
    let missing: Vec<_> =
        pages.iter().map(Page::link).filter(|link| !listed.contains(&**link)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    for page in manual().iter().filter(|page| page.blocks("rust").next().is_some()) {
        let included = format!("include_str!(\"../docs/{}\")", page.link());
        assert!(
            include_str!("../../src/lib.rs").contains(&included),
            "src/lib.rs lacks {included}"
        );
    }
}

/// Whether rustdoc would run the line and not show it. Elsewhere it shows, and breaks a paste.
fn is_hidden(line: &str) -> bool {
    line.trim() == "#" || line.trim_start().starts_with("# ")
}

#[test]
fn every_rust_block_can_be_pasted_as_it_is_shown() {
    assert!(is_hidden("# Ok::<(), HostError>(())") && !is_hidden("#[derive(Clone)]"));
    for page in manual().iter().chain([&page("README.md")]) {
        let hidden = page.blocks("rust").flat_map(str::lines).find(|line| is_hidden(line));
        assert_eq!(hidden, None, "{}", page.path.display());
    }
}

#[test]
fn every_toml_block_loads() {
    // That of rosters.md needs its roster, and runs in the tests of the command.
    for page in manual().iter().filter(|page| page.name() != "rosters.md") {
        for block in page.blocks("toml") {
            let document = Document::parse(page.name(), block, Format::Toml).unwrap();
            match page.name() {
                "battles.md" | "orders.md" => {
                    drop(Battle::from_document(&document, &BattleOptions::new()).unwrap())
                }
                "scenarios.md" => drop(Scenario::from_document(&document).unwrap()),
                _ => drop(Ruleset::from_document(&document).unwrap()),
            }
        }
    }
}

#[test]
fn the_tutorial_shows_the_files_of_its_example() {
    let tutorial = page("docs/tutorial.md");
    for (language, file) in [("toml", "rules.toml"), ("rust", "game.rs")] {
        let text = fs::read_to_string(Path::new(ROOT).join("examples/horde").join(file)).unwrap();
        assert!(
            tutorial.blocks(language).any(|block| block.starts_with(&text.replace("\r\n", "\n"))),
            "{file}"
        );
    }
}
