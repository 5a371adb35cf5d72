use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::failure::Failure;
use crate::wording::shell_word;

const FILES: [(&str, &str); 2] =
    [("battle.toml", include_str!("battle.toml")), ("roster.csv", include_str!("roster.csv"))];

#[derive(clap::Args)]
pub struct Init {
    /// The folder, which is made if it is missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Init {
    pub fn run(self) -> Result<(), Failure> {
        fs::create_dir_all(&self.folder).map_err(|error| {
            Failure::Call(format!("cannot make the folder {}: {error}", self.folder.display()))
        })?;
        let paths = FILES.map(|(name, _)| self.folder.join(name));
        for (place, (path, (_, contents))) in paths.iter().zip(FILES).enumerate() {
            if let Err(error) = create(path, contents) {
                paths[..place].iter().for_each(|own| _ = fs::remove_file(own));
                return Err(Failure::Call(match error.kind() {
                    ErrorKind::AlreadyExists => {
                        format!("{} exists already, so nothing was written", path.display())
                    }
                    _ => format!("cannot write {}: {error}", path.display()),
                }));
            }
        }
        let [battle, roster] = paths.map(|path| path.display().to_string());
        let file = shell_word(&battle);
        Ok(writeln!(
            io::stdout(),
            "Wrote {battle} and {roster}. Next:\n  \
             maniple battle {file} --runs 200 --report report.html\n  \
             maniple explain {file}"
        )?)
    }
}

fn create(path: &Path, contents: &str) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(contents.as_bytes());
    written.inspect_err(|_| _ = fs::remove_file(path))
}
