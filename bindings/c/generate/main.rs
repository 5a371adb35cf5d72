//! Writes the C header, the generated half of the C# package and the manual's table of requests, from the
//! engine's lists and this crate's source. With `--check`, it fails if one of them is out of date.

mod csharp;
mod header;
mod source;

use std::error::Error;
use std::fs;
use std::path::Path;

type Fallible<T> = Result<T, Box<dyn Error>>;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// The page with its table of requests made anew.
fn with_request_table(page: &str) -> Fallible<String> {
    let (before, rest) = page.split_once(header::TABLE_HEAD).ok_or("the page lacks its table")?;
    let (_, after) = rest.split_once("\n\n").ok_or("nothing follows the table")?;
    Ok(format!("{before}{}\n{after}", header::request_table()))
}

fn main() -> Fallible<()> {
    let only_checks = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => return Err("usage: generate [--check]".into()),
    };
    let (root, page) = (Path::new(CRATE).join("../.."), "docs/hosts/c.md");
    let (header, source) = (header::header()?, source::Source::read()?);
    let files = [
        ("bindings/csharp/Runtime/Generated/Native.cs", csharp::declarations(&source)?),
        ("bindings/csharp/Runtime/Generated/Enums.cs", csharp::enums(&source, &header)),
        ("bindings/csharp/Runtime/Generated/Ids.cs", csharp::ids(&source)),
        ("bindings/csharp/Runtime/Generated/Structs.cs", csharp::structs(&source)),
        ("bindings/csharp/Runtime/Generated/Requests.cs", csharp::requests(&source)),
        ("bindings/c/include/maniple.h", header),
        (page, with_request_table(&fs::read_to_string(root.join(page))?)?),
    ];
    for (name, text) in files {
        match fs::read_to_string(root.join(name)) {
            Ok(old) if old.replace("\r\n", "\n") == text => {}
            _ if only_checks => {
                return Err(format!("{name} is out of date; run .ci/bindings --update").into());
            }
            _ => fs::write(root.join(name), text)?,
        }
    }
    Ok(())
}
