//! Prints the C header.

fn main() -> Result<(), cbindgen::Error> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_root_or_default(folder);
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    builder.generate()?.write(std::io::stdout());
    Ok(())
}
