//! Cuts a long file into pieces that are each a TOML document.
//!
//! The parser needs about 25 times a document's size in memory, and a file may hold 100,000
//! subscriptions.

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// The lists that can be long.
const LISTS: [&str; 2] = ["destinations", "subscriptions"];
const ENTRIES_IN_A_PIECE: usize = 500;

#[derive(Default)]
pub struct Piece {
    /// Where its tables are in the file.
    spans: Vec<Range<usize>>,
    /// `None` for the first piece.
    pub list: Option<&'static str>,
    /// How many entries of its list come before it.
    pub entries_before: usize,
}

impl Piece {
    pub fn text(&self, source: &str) -> String {
        self.spans.iter().map(|it| &source[it.clone()]).collect()
    }

    /// Where an offset in its text lies in the file.
    pub fn offset_in_file(&self, mut offset: usize) -> usize {
        for span in &self.spans {
            if offset < span.len() {
                return span.start + offset;
            }
            offset -= span.len();
        }
        self.end()
    }

    pub fn end(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }
}

/// The first piece is the whole file, less the later entries of its long lists. Each of the others
/// holds entries of one list.
pub fn split(source: &str) -> Vec<Piece> {
    let mut pieces = vec![Piece::default()];
    // For each list: how many entries it has so far, and which piece has the last.
    let mut lists = [(0, 0); LISTS.len()];
    let mut piece = 0;
    let mut start = 0;
    for header in headers(source) {
        pieces[piece].spans.push(start..header.offset);
        start = header.offset;
        piece = 0;
        let Some(list) = header.list else {
            continue;
        };
        let (entries, last_piece) = &mut lists[list];
        if header.starts_entry {
            if *entries > 0 && *entries % ENTRIES_IN_A_PIECE == 0 {
                *last_piece = pieces.len();
                pieces.push(Piece {
                    spans: Vec::new(),
                    list: Some(LISTS[list]),
                    entries_before: *entries,
                });
            }
            *entries += 1;
        }
        piece = *last_piece;
    }
    pieces[piece].spans.push(start..source.len());
    pieces
}

struct Header {
    offset: usize,
    /// The place in `LISTS` of its first key.
    list: Option<usize>,
    /// It is `[[subscriptions]]`, and not `[[subscriptions.legs]]`.
    starts_entry: bool,
}

/// A header is a bracket that starts a line, outside any string, array or inline table.
fn headers(source: &str) -> Vec<Header> {
    let source = Source::new(source);
    let mut headers = Vec::new();
    let mut open: Option<Header> = None;
    let mut depth = 0usize;
    let mut starts_line = true;
    let mut is_first_key = false;
    for token in source.lex() {
        match token.kind() {
            TokenKind::Whitespace | TokenKind::Comment => continue,
            TokenKind::Newline | TokenKind::Eof => headers.extend(open.take()),
            TokenKind::LeftSquareBracket if starts_line && depth == 0 => {
                open = Some(Header {
                    offset: token.span().start(),
                    list: None,
                    starts_entry: false,
                });
                is_first_key = true;
                depth = 1;
            }
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1);
            }
            _ => match (&mut open, source.get(token)) {
                (Some(header), Some(written)) if is_first_key => {
                    let mut key = Cow::default();
                    written.decode_key(&mut key, &mut ());
                    header.list = LISTS.iter().position(|list| *list == key);
                    header.starts_entry = depth == 2;
                    is_first_key = false;
                }
                (Some(header), _) => header.starts_entry = false,
                (None, _) => {}
            },
        }
        starts_line = token.kind() == TokenKind::Newline;
    }
    headers
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each looks like a header, or like the end of one, where it is not.
    const TABLES: [&str; 7] = [
        "[[subscriptions]]\nname = '''\n[[subscriptions]]\n'''\n",
        "  [[ \"subscriptions\" ]] # [[destinations\r\nroutes = [\n[[1]],\n[\"]\"]]\r\n",
        "[[subscriptions]]\n[[operators]]\n[[subscriptions.legs]]\nfrom = \"[\"\n",
        "[[subscriptions]]\n[[destinations]]\n[subscriptions . late]\n",
        "[['destinations']]\nurl = { a = [\n[2]\n] }\n",
        "[[destinations]]\n# [[subscriptions]]\n",
        "[[operators]]\n[[operators.subscriptions]]\n",
    ];

    fn parse_in_pieces(source: &str) -> toml::Table {
        let mut pieces = split(source).into_iter();
        let mut whole: toml::Table = pieces.next().unwrap().text(source).parse().unwrap();
        for piece in pieces {
            let table: toml::Table = piece.text(source).parse().unwrap();
            assert_eq!(table.len(), 1);
            for (list, entries) in table {
                let so_far = whole[&list].as_array_mut().unwrap();
                assert_eq!(so_far.len(), piece.entries_before);
                so_far.extend_from_slice(entries.as_array().unwrap());
            }
        }
        whole
    }

    proptest! {
        #![proptest_config(linewatch_core::fixtures::seeded(4))]

        #[test]
        fn the_pieces_say_what_the_whole_file_does(
            tables in prop::collection::vec(prop::sample::select(&TABLES[..]), 1500..2000),
        ) {
            let source = format!("top = 1\n{}[[subscriptions]]", tables.concat());
            prop_assert!(split(&source).len() > 2);
            prop_assert!(parse_in_pieces(&source) == source.parse().unwrap());
        }
    }
}
