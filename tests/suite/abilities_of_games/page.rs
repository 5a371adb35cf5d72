//! The page of recipes shows the files as they are.

use std::fs;
use std::path::Path;

use super::script::recipe;

#[test]
fn the_page_shows_each_recipes_purpose_and_rules() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/recipes.md")).unwrap().replace("\r\n", "\n");
    let files = Vec::from_iter(fs::read_dir(root.join("examples/abilities")).unwrap());
    assert_eq!(page.matches("```toml").count(), files.len());
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let file = recipe(name).replace("\r\n", "\n");
        let (comment, rest) = file.split_once("\n\n").unwrap();
        let (rules, _) = rest.split_once("\nsteps = [").unwrap();
        let shown = format!("\n\n```toml\n{rules}```\n\nRun [`{name}.toml`]");
        let (before, _) = page.split_once(&shown).unwrap_or_else(|| panic!("the rules of {name}"));
        let (_, purpose) = before.rsplit_once("\n\n").unwrap();
        assert_eq!(purpose.replace('\n', " "), comment[2..].replace("\n# ", " "), "{name}");
    }
}
