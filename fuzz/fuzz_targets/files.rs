//! The readers of scenarios, battles and rosters.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Writing the message is part of the test.
    _ = maniple_fuzz::readers::files::read(input).map_err(|error| error.to_string());
});
