//! Reads an operator's text for what a rider is shown of it: how much it says is affected, what in
//! it is not meant for reading, and where it can be cut. Pure.

mod cut;
mod dated_title;
mod extent;
mod icons;
mod lines;
#[cfg(test)]
mod tests;

pub use cut::{abridge, cut_at_sentence};
pub use dated_title::route_of_dated_title;
pub use extent::extent;
pub use icons::without_icons;
pub use lines::join_lines;
