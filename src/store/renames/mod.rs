//! Carries out `renamed_from`, in the transaction that declares the file.
//!
//! The new id may have been in use for a while before `renamed_from` was added. Then the two are
//! merged. A rename is noted on the new row, and is not carried out again.

pub mod destinations;
pub mod operators;
mod subscriptions;
