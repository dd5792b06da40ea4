//! Tells cheaply whether a body may be one of several pages.

use crate::config::Size;
use crate::feeds::body::{self, Content};

/// False for nearly every body that is not SIRI, which spares decoding it to find out.
pub fn may_have_pages(sent: &[u8], content_type: Option<&str>, limit: Size) -> bool {
    body::unpack(sent, limit).is_ok_and(|body| match Content::of(&body, content_type).0 {
        Content::Text(text) => text.to_ascii_lowercase().contains("moredata"),
        Content::Binary(_) => false,
    })
}
