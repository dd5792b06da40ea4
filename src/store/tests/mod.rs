//! Tests of the stored format, and of the SQL against the decisions.
