//! Splits JSON into its members and items by brackets and quotes alone. What is wrong inside one
//! piece then shows only when that piece is parsed.

use memchr::memchr2;

#[derive(Debug, PartialEq)]
pub enum Fault<'a> {
    CutOff,
    /// The text from the fault on.
    Invalid(&'a str),
}

/// Each name, with its value as written.
pub fn members(object: &str) -> Result<Vec<(String, &str)>, Fault<'_>> {
    pieces(object, '{', b'}')?.into_iter().map(member).collect()
}

fn member(piece: &str) -> Result<(String, &str), Fault<'_>> {
    let invalid = || Fault::Invalid(piece);
    let name_end = piece.starts_with('"').then(|| string_end(piece, 0));
    let (name, rest) = piece.split_at(name_end.flatten().ok_or_else(invalid)?);
    let name = serde_json::from_str(name).map_err(|_| invalid())?;
    let value = rest.trim_ascii_start().strip_prefix(':');
    Ok((name, value.ok_or_else(invalid)?.trim_ascii_start()))
}

pub fn items(array: &str) -> Result<Vec<&str>, Fault<'_>> {
    pieces(array, '[', b']')
}

/// Whether a string ends where none can. The piece may then have taken in those that follow it.
pub fn has_stray_quote(piece: &str) -> bool {
    let mut rest = piece;
    while let Some(start) = rest.find('"') {
        let Some(end) = string_end(rest, start) else {
            return true;
        };
        rest = rest[end..].trim_ascii_start();
        if !rest.starts_with([',', ':', ']', '}']) {
            return true;
        }
    }
    false
}

/// What stands between the commas of the one object or array that `text` is.
fn pieces(text: &str, opening: char, closing: u8) -> Result<Vec<&str>, Fault<'_>> {
    let inside = text.trim_ascii_start().strip_prefix(opening);
    let inside = inside.ok_or(Fault::Invalid(text))?;
    let mut found = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut at = 0;
    loop {
        match *inside.as_bytes().get(at).ok_or(Fault::CutOff)? {
            b'"' => {
                at = string_end(inside, at).ok_or(Fault::CutOff)?;
                continue;
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth > 0 => depth -= 1,
            b'}' | b']' => break,
            b',' if depth == 0 => {
                let piece = inside[start..at].trim_ascii();
                if piece.is_empty() {
                    return Err(Fault::Invalid(&inside[at..]));
                }
                found.push(piece);
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    let last = inside[start..at].trim_ascii();
    let ends_with_comma = last.is_empty() && !found.is_empty();
    if inside[at..].trim_ascii_end().as_bytes() != [closing] || ends_with_comma {
        return Err(Fault::Invalid(&inside[at..]));
    }
    found.extend(Some(last).filter(|last| !last.is_empty()));
    Ok(found)
}

/// Just past the closing quote of the string that opens at `start`.
fn string_end(text: &str, start: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = start + 1;
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
