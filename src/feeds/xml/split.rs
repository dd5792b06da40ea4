//! Cuts the entries out of an XML body by their tags alone, so that each can be parsed on its own.

use std::ops::Range;

use memchr::memmem;

/// An element as it is written.
pub struct Piece<'a> {
    pub text: &'a str,
    pub start_tag: &'a str,
    /// With its prefix.
    pub name: &'a str,
    /// Where it stands in the text that it was cut from.
    pub place: Range<usize>,
}

struct Tag<'a> {
    name: &'a str,
    place: Range<usize>,
    is_closing: bool,
    is_empty: bool,
}

impl Tag<'_> {
    fn local_name(&self) -> &str {
        self.name.rsplit(':').next().unwrap_or_default()
    }
}

/// The local name of the first element.
pub fn root_name(text: &str) -> String {
    let root = tags(text).next();
    root.map(|tag| tag.local_name().to_owned())
        .unwrap_or_default()
}

/// The outermost elements with this local name.
///
/// One that is never closed ends where the next starts. If it is the last, the text may be cut off,
/// and it is not given.
pub fn elements<'a>(text: &'a str, name: &str) -> Vec<Piece<'a>> {
    let mut starts: Vec<(Tag, Option<usize>)> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for tag in tags(text).filter(|tag| tag.local_name() == name) {
        if tag.is_closing {
            if let Some(index) = open.pop() {
                starts[index].1 = Some(tag.place.end);
            }
            continue;
        }
        let end = tag.is_empty.then_some(tag.place.end);
        open.extend(end.is_none().then_some(starts.len()));
        starts.push((tag, end));
    }

    let mut pieces: Vec<Piece> = Vec::new();
    for (index, (tag, end)) in starts.iter().enumerate() {
        let start = tag.place.start;
        let is_nested = pieces.last().is_some_and(|last| start < last.place.end);
        let next_start = starts.get(index + 1).map(|(next, _)| next.place.start);
        if let Some(end) = end.or(next_start).filter(|_| !is_nested) {
            pieces.push(Piece {
                text: &text[start..end],
                start_tag: &text[tag.place.clone()],
                name: tag.name,
                place: start..end,
            });
        }
    }
    pieces
}

/// The text with an empty element called `name` in place of each piece, on the same lines.
pub fn without(text: &str, pieces: &[Piece], name: &str) -> String {
    let mut rest = String::new();
    let mut from = 0;
    for piece in pieces {
        rest.extend([&text[from..piece.place.start], "<", name, "/>"]);
        rest.extend(piece.text.matches('\n'));
        from = piece.place.end;
    }
    rest + &text[from..]
}

/// Whatever looks like a tag, outside CDATA and comments.
fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    // Knowing where the last one ends spares a search to the end for each that never does.
    let sections = [("<![CDATA[", "]]>"), ("<!--", "-->")].map(|(opening, closing)| {
        let last_end = memmem::rfind(text.as_bytes(), closing.as_bytes());
        (opening, closing, last_end)
    });
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + text[from..].find('<')?;
            let section = sections.iter().find(|(opening, _, last_end)| {
                text[start..].starts_with(opening) && *last_end > Some(start)
            });
            from = match section {
                Some((_, closing, _)) => start + text[start..].find(closing)?,
                None => start + 1,
            };
            if let Some(tag) = tag_at(text, start) {
                return Some(tag);
            }
        }
    })
}

fn tag_at(text: &str, start: usize) -> Option<Tag<'_>> {
    let after = &text[start + 1..];
    let length = memchr::memchr2(b'<', b'>', after.as_bytes())?;
    let inside = after[..=length].strip_suffix('>')?;
    let unslashed = inside.strip_prefix('/').unwrap_or(inside);
    let name = unslashed.split([' ', '\t', '\r', '\n', '/']).next()?;
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    is_name.then(|| Tag {
        name,
        place: start..start + length + "<>".len(),
        is_closing: inside.starts_with('/'),
        is_empty: inside.ends_with('/'),
    })
}
