//! The words that operators use, in each language that we read.
//!
//! The lists are in `lists/`, one file for each language. A list is named by its table and key, as
//! in `"reach.between"`, and every file has every list. A feed seldom says which language a text is
//! in, and some mix two, so the lists of all languages are searched together.
//!
//! Letter case, accents and punctuation do not matter in a phrase. These signs do:
//!
//! | Written | Matches |
//! |---|---|
//! | `delay*`, `*aufzug`, `*sperr*` | A word that starts with, ends with or holds the letters |
//! | `no train\|trains` | One of several words |
//! | `no .. service` | Up to three other words, or none |
//! | `# minutes` | A number |

mod phrases;
mod words;

pub use phrases::{Found, Phrases, list};
pub use words::{Word, clauses, read};
