//! Protobuf's wire format, read in place. A generated decoder would copy every entity before we know that it is
//! new, and refuse a whole feed for one bad string.

use linewatch_core::transit::Id;

use crate::feeds::body::repaired_utf8;

#[derive(Debug)]
pub struct Malformed;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
    /// Floats and the like, which no alert has.
    Fixed,
}

impl<'a> Value<'a> {
    pub fn number(self) -> Result<u64, Malformed> {
        if let Self::Number(number) = self {
            Ok(number)
        } else {
            Err(Malformed)
        }
    }

    pub fn bytes(self) -> Result<&'a [u8], Malformed> {
        if let Self::Bytes(bytes) = self {
            Ok(bytes)
        } else {
            Err(Malformed)
        }
    }

    pub fn text(self) -> Result<String, Malformed> {
        Ok(repaired_utf8(self.bytes()?).into_owned())
    }

    pub fn id(self) -> Result<Id, Malformed> {
        Ok(Id::from(&*repaired_utf8(self.bytes()?)))
    }

    pub fn fields(self) -> Result<Fields<'a>, Malformed> {
        self.bytes().map(Fields)
    }
}

/// The fields of one message, each with its number. It ends after the first error.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Iterator for Fields<'a> {
    type Item = Result<(u64, Value<'a>), Malformed>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.is_empty()).then(|| self.field().inspect_err(|_| self.0 = &[]))
    }
}

impl<'a> Fields<'a> {
    fn field(&mut self) -> Result<(u64, Value<'a>), Malformed> {
        let key = self.varint()?;
        let value = match (key >> 3, key & 7) {
            (1.., 0) => Value::Number(self.varint()?),
            (1.., 1) => self.bytes(8).map(|_| Value::Fixed)?,
            (1.., 2) => self
                .varint()
                .and_then(|length| self.bytes(length))
                .map(Value::Bytes)?,
            (1.., 5) => self.bytes(4).map(|_| Value::Fixed)?,
            _ => return Err(Malformed),
        };
        Ok((key >> 3, value))
    }

    fn varint(&mut self) -> Result<u64, Malformed> {
        prost::encoding::decode_varint(&mut self.0).map_err(|_| Malformed)
    }

    fn bytes(&mut self, length: u64) -> Result<&'a [u8], Malformed> {
        self.0
            .split_off(..usize::try_from(length).map_err(|_| Malformed)?)
            .ok_or(Malformed)
    }
}
