use crate::failure::Failure;

/// The `--threads` option.
#[derive(clap::Args)]
pub struct Threads {
    /// How many threads calculate, from 1 to 1024. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Runs `work` in a pool of that size.
    pub fn install<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Failure> + Send,
    ) -> Result<T, Failure> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .build()
            .map_err(|error| Failure::Call(format!("cannot start the threads: {error}")))?
            .install(work)
    }
}
