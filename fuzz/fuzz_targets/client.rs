//! The decoder of the packets that a client receives.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Writing the message is part of the test.
    _ = maniple_fuzz::readers::packets::read_as_client(input).map_err(|error| error.to_string());
});
