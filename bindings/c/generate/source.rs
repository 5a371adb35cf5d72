//! The structs and aliases of this crate, as its source has them.

use std::fs;
use std::path::{Path, PathBuf};

use syn::{Attribute, Expr, ExprLit, Item, Lit, Type};

use crate::{CRATE, Fallible};

/// A field or an alias.
pub struct Member {
    pub name: String,
    /// The name of a plain type, `Vector` for three floats, and nothing for a pointer or another array.
    pub kind: Option<String>,
    pub comment: String,
}

pub struct Struct {
    pub name: String,
    pub comment: String,
    pub fields: Vec<Member>,
}

#[derive(Default)]
pub struct Source {
    pub files: Vec<PathBuf>,
    pub aliases: Vec<Member>,
    /// Those that are `repr(C)`.
    pub structs: Vec<Struct>,
}

fn comment(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| {
        match &attribute.meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        }
    });
    String::from_iter(lines).trim().to_owned()
}

fn kind(own: &Type) -> Option<String> {
    match own {
        Type::Path(path) => path.path.get_ident().map(ToString::to_string),
        Type::Array(array) => (kind(&array.elem)? == "f32").then(|| "Vector".to_owned()),
        _ => None,
    }
}

fn member(name: &syn::Ident, own: &Type, attributes: &[Attribute]) -> Member {
    Member { name: name.to_string(), kind: kind(own), comment: comment(attributes) }
}

impl Source {
    pub fn read() -> Fallible<Self> {
        let mut source = Self::default();
        source.add(&Path::new(CRATE).join("src"))?;
        Ok(source)
    }

    fn add(&mut self, path: &Path) -> Fallible<()> {
        if path.is_dir() {
            let entries = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
            let mut paths = entries.collect::<Result<Vec<_>, _>>()?;
            paths.sort();
            return paths.iter().try_for_each(|path| self.add(path));
        }
        self.files.push(path.to_owned());
        for item in &syn::parse_file(&fs::read_to_string(path)?)?.items {
            match item {
                Item::Type(alias) => {
                    self.aliases.push(member(&alias.ident, &alias.ty, &alias.attrs))
                }
                Item::Struct(own) if own.attrs.iter().any(|one| one.path().is_ident("repr")) => {
                    let fields = own.fields.iter().filter_map(|field| {
                        Some(member(field.ident.as_ref()?, &field.ty, &field.attrs))
                    });
                    self.structs.push(Struct {
                        name: own.ident.to_string(),
                        comment: comment(&own.attrs),
                        fields: fields.collect(),
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }
}
