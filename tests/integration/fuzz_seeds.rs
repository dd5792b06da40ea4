//! The fuzzer's checks hold for its seeds, so that they go on compiling and can be trusted.

#[path = "../../fuzz/checks.rs"]
mod checks;

use std::fs;

#[test]
fn every_parser_has_seeds_and_they_pass() {
    for (parser, check) in checks::ALL {
        let folder = format!("{}/fuzz/seeds/{parser}", env!("CARGO_MANIFEST_DIR"));
        let seeds = Vec::from_iter(fs::read_dir(folder).unwrap().flatten());
        assert!(!seeds.is_empty(), "{parser}");
        for seed in seeds {
            check(&fs::read(seed.path()).unwrap());
        }
    }
}
