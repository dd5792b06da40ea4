//! The files of a timetable, on their way from its origin to the store and the reader.

use std::io::{Read, Seek};

pub trait ReadAndSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadAndSeek for T {}

/// A zip, most often in a temporary file. Reading it blocks.
pub type ArchiveBytes = Box<dyn ReadAndSeek>;
