//! Tells HTML tags from other text in angle brackets.
//!
//! Plain text holds things like "<Express>", "the <S> shuttle" and "the <head> of the train". So a
//! tag needs a name that HTML has, and must be used as HTML uses it. Where unsure, it is text: a
//! stray tag is ugly, but a lost word misleads.

use std::collections::HashMap;

/// Names that no rider would read as a word or a route, in any letter case.
const NEVER_WORDS: [&str; 14] = [
    "br", "hr", "wbr", "li", "ul", "td", "tr", "div", "span", "html", "tbody", "thead", "tfoot",
    "!doctype",
];
/// The same, but only in lower case.
const NEVER_WORDS_IN_LOWER_CASE: [&str; 9] =
    ["p", "ol", "dl", "dt", "dd", "th", "em", "strong", "o:p"];
/// Markup with no end tag, if text follows at once.
const OFTEN_LEFT_OPEN: [&str; 6] = ["P", "b", "i", "u", "font", "body"];
/// With no end tag these would hide the rest of the text, or mean nothing.
const NEED_AN_END: [&str; 6] = ["a", "s", "title", "script", "style", "svg"];

const ICON_FONTS: [&str; 2] = ["material-icons", "material-symbols"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It begins a new line.
    Block,
    Item,
    Cell,
    Break,
    Inline,
    Title,
    /// html2text does with it what is wanted.
    Other,
}

/// What follows a `<`, up to the next one.
pub struct Piece<'a> {
    pub written: &'a str,
    /// `None` if the `<` is text.
    pub tag: Option<Tag<'a>>,
}

pub struct Tag<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub is_closing: bool,
    /// Up to and with the `>`.
    pub attributes: &'a str,
    pub text_after: &'a str,
}

/// The first pieces of `text`, up to `limit`.
pub fn read(text: &str, limit: usize) -> Vec<Piece<'_>> {
    let written: Vec<&str> = text.split('<').skip(1).take(limit).collect();
    let candidates: Vec<Option<Tag>> = written.iter().copied().map(Tag::parse).collect();
    let are_closed = which_are_closed(&written, &candidates);
    let mut pieces = Vec::with_capacity(written.len());
    let mut candidates = candidates.into_iter().peekable();
    for (written, is_closed) in written.into_iter().zip(are_closed) {
        let candidate = candidates.next().flatten();
        let next = candidates.peek().and_then(Option::as_ref);
        let tag = candidate.filter(|tag| is_closed || tag.is_markup_with_no_end(next));
        pieces.push(Piece { written, tag });
    }
    pieces
}

/// For each piece, whether it opens an element or a comment that is closed later.
fn which_are_closed(written: &[&str], candidates: &[Option<Tag>]) -> Vec<bool> {
    let last_comment_end = written.iter().rposition(|piece| piece.contains("-->"));
    let mut are_closed = vec![false; candidates.len()];
    let mut open: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, tag) in candidates.iter().enumerate() {
        let Some(tag) = tag else { continue };
        let namesakes = open.entry(tag.name.to_ascii_lowercase()).or_default();
        if tag.name == "!--" {
            are_closed[index] = last_comment_end >= Some(index);
        } else if !tag.is_closing {
            namesakes.push(index);
        } else if let Some(start) = take_start(namesakes, tag.name, written) {
            are_closed[start] = true;
        }
    }
    are_closed
}

/// The latest start tag in the same letter case, or else the latest. "<b>the <B> train</b>" ends
/// the first of its two.
fn take_start(open: &mut Vec<usize>, name: &str, written: &[&str]) -> Option<usize> {
    let same_case = open
        .iter()
        .rposition(|start| written[*start].starts_with(name));
    let position = same_case.or(open.len().checked_sub(1))?;
    Some(open.remove(position))
}

impl<'a> Tag<'a> {
    /// Reads what follows a `<`, if that has the form of a tag or of the start of a comment.
    fn parse(piece: &'a str) -> Option<Self> {
        let unslashed = piece.strip_prefix('/').unwrap_or(piece);
        let name_length = if unslashed.starts_with("!--") {
            "!--".len()
        } else {
            unslashed.find(|c: char| c.is_whitespace() || c == '/' || c == '>')?
        };
        let (name, rest) = unslashed.split_at(name_length);
        // A comment may hold tags, and then it does not end in this piece.
        let end = rest.find('>').map(|at| at + 1);
        let end = end.or((name == "!--").then_some(rest.len()))?;
        let (attributes, text_after) = rest.split_at(end);
        // "a <b and c> d" is a sentence.
        let is_sentence = attributes.contains(char::is_alphanumeric)
            && !attributes.contains('=')
            && !name.starts_with('!');
        Some(Self {
            kind: kind_of(name).filter(|_| !is_sentence)?,
            name,
            is_closing: piece.starts_with('/'),
            attributes,
            text_after,
        })
    }

    /// The text after it, unless that is the name of a picture in an icon font.
    pub fn shown_text(&self) -> &'a str {
        let is_icon = ICON_FONTS.iter().any(|font| self.attributes.contains(font));
        let is_one_word = !self.text_after.trim().contains(' ');
        if is_icon && is_one_word {
            ""
        } else {
            self.text_after
        }
    }

    /// `next` is what the following `<` opens.
    fn is_markup_with_no_end(&self, next: Option<&Tag>) -> bool {
        if self.name == "!--" {
            return false;
        }
        let has_syntax =
            self.is_closing || self.attributes.contains('=') || self.attributes.ends_with("/>");
        let is_never_a_word = NEVER_WORDS
            .iter()
            .any(|it| it.eq_ignore_ascii_case(self.name))
            || NEVER_WORDS_IN_LOWER_CASE.contains(&self.name);
        // A word has a gap after it, but a start tag runs into its content.
        let runs_into_content = match self.text_after.chars().next() {
            Some(first) => first.is_ascii_alphanumeric() && OFTEN_LEFT_OPEN.contains(&self.name),
            None => next.is_some() && self.may_hold_other_tags(),
        };
        has_syntax || is_never_a_word || runs_into_content
    }

    /// Routes in a row, as in "<A><B> trains", are in capitals.
    fn may_hold_other_tags(&self) -> bool {
        !self.name.contains(char::is_uppercase) && !NEED_AN_END.contains(&self.name)
    }
}

fn kind_of(name: &str) -> Option<Kind> {
    Some(match name.to_ascii_lowercase().as_str() {
        "p" | "div" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "pre" | "center" | "blockquote"
        | "address" => Kind::Block,
        "article" | "aside" | "details" | "figcaption" | "figure" | "footer" => Kind::Block,
        "header" | "main" | "nav" | "section" | "summary" => Kind::Block,
        "ul" | "ol" | "dl" | "dt" | "dd" | "table" | "caption" | "thead" | "tbody" | "tfoot"
        | "tr" => Kind::Block,
        "li" => Kind::Item,
        "td" | "th" => Kind::Cell,
        "br" | "hr" => Kind::Break,
        "a" | "b" | "i" | "u" | "s" | "em" | "strong" | "span" | "font" | "big" | "small"
        | "sub" | "sup" => Kind::Inline,
        "abbr" | "cite" | "code" | "del" | "ins" | "mark" | "nobr" | "strike" | "time" | "tt" => {
            Kind::Inline
        }
        "button" | "col" | "colgroup" | "iframe" | "label" | "o:p" | "wbr" => Kind::Inline,
        "title" => Kind::Title,
        "!--" | "!doctype" | "html" | "head" | "body" | "link" | "meta" => Kind::Other,
        "img" | "script" | "style" | "svg" => Kind::Other,
        _ => return None,
    })
}
