//! Writes each target's seeds to its corpus folder.

use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    for target in acreplay_fuzz::TARGETS {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
        fs::create_dir_all(&corpus)?;
        for (number, seed) in (target.seeds)().iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed)?;
        }
    }
    Ok(())
}
