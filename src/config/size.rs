//! A limit on the size of a body.

use std::fmt;

use bytesize::ByteSize;
use serde::Deserialize;

/// A number of bytes, written with its unit. "MiB" counts in 1,024s and "MB" in 1,000s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(pub usize);

impl Default for Size {
    fn default() -> Self {
        Self(32 << 20)
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let spaced = written.replace(char::is_whitespace, " ");
        let size = spaced.trim().trim_start_matches('+');
        // Someone who writes "32" does not mean 32 bytes.
        let has_unit = size.ends_with(char::is_alphabetic);
        match size.parse() {
            // A number that overflows is read as `u64::MAX`.
            Ok(ByteSize(bytes @ 1..)) if has_unit && bytes < u64::MAX => Ok(Self(bytes as usize)),
            _ => Err(format!("\"{written}\" is not a size such as \"32MiB\"")),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ByteSize(self.0 as u64).to_string().replace(".0 ", " "))
    }
}
