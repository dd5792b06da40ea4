//! Takes protobuf messages apart field by field, with no copying.

#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// A varint. A negative number is its two's complement.
    Number(u64),
    /// A message or a string.
    Bytes(&'a [u8]),
    /// Of fixed width. Nothing that we read is.
    Fixed,
}

/// Takes the first field off a message, and gives its tag and its value. `None` if it is damaged.
// A trip feed has millions of fields, and the binary is built for size.
#[inline(always)]
pub fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u64, Value<'a>)> {
    let key = varint(message)?;
    let value = match key & 7 {
        0 => Value::Number(varint(message)?),
        2 => {
            let length = usize::try_from(varint(message)?).ok()?;
            Value::Bytes(take(message, length)?)
        }
        1 => take(message, 8).map(|_| Value::Fixed)?,
        5 => take(message, 4).map(|_| Value::Fixed)?,
        _ => return None,
    };
    let tag = key >> 3;
    (tag > 0).then_some((tag, value))
}

/// The fields of a message, as far as it is sound.
pub fn fields(mut message: &[u8]) -> impl Iterator<Item = (u64, Value<'_>)> {
    std::iter::from_fn(move || next_field(&mut message))
}

#[inline(always)]
fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
    let (taken, rest) = bytes.split_at_checked(count)?;
    *bytes = rest;
    Some(taken)
}

/// Prost's own takes a generic buffer, and is a call for every tag when built for size.
#[inline(always)]
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let (&first, rest) = bytes.split_first()?;
    *bytes = rest;
    if first < 0x80 {
        return Some(first.into());
    }
    let mut number = u64::from(first & 0x7f);
    let mut shift = 7;
    while shift < u64::BITS {
        let (&byte, rest) = bytes.split_first()?;
        *bytes = rest;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
    None
}
