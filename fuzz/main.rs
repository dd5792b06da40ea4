//! One fuzzer for all the parsers, since each build is large. `PARSER` chooses one.

#![no_main]

mod checks;

use std::sync::LazyLock;

static CHECK: LazyLock<checks::Check> = LazyLock::new(|| {
    let wanted = std::env::var("PARSER").unwrap_or_default();
    let found = checks::ALL.into_iter().find(|(name, _)| *name == wanted);
    found.expect("PARSER should name a folder in seeds").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));
