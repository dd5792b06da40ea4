//! A socket that tells its [`Client`] what passes through it.

use std::io;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, ready};

use memchr::memmem;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::clients::{Client, Intake};

/// It asks for the body, and so answers nothing.
const CONTINUE: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\n";
/// Pipelined requests are all parsed at once, and each then takes far more than its own bytes.
const PARSED_REQUEST_BYTES: usize = 4 << 10;
const SLOW_READ_BYTES: usize = 512;

pub struct CountedStream {
    socket: TcpStream,
    client: Rc<Client>,
    /// Some of an answer has been written, but not all.
    is_answering: bool,
}

impl CountedStream {
    pub fn new(socket: TcpStream, client: Rc<Client>) -> Self {
        Self {
            socket,
            client,
            is_answering: false,
        }
    }
}

impl AsyncRead for CountedStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        match self.client.intake() {
            Intake::Full => ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?,
            Intake::Slow => {
                let room = buffer.remaining().min(SLOW_READ_BYTES);
                let mut part = ReadBuf::new(buffer.initialize_unfilled_to(room));
                ready!(Pin::new(&mut self.socket).poll_read(context, &mut part))?;
                let count = part.filled().len();
                buffer.advance(count);
            }
            Intake::Paused => {
                // Those that must go have been woken, and close before our next turn.
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
        }
        let bytes = &buffer.filled()[before..];
        let requests = memmem::find_iter(bytes, b" HTTP/1.").count();
        self.client
            .sent(bytes.len() + requests * PARSED_REQUEST_BYTES);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for CountedStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.is_answering |= bytes != CONTINUE;
        let written = Pin::new(&mut self.socket).poll_write(context, bytes);
        if written.is_pending() {
            self.client.holds(bytes.len());
        }
        written
    }

    /// The server flushes once it has written all that it has.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if std::mem::take(&mut self.is_answering) {
            self.client.was_answered();
        }
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}

impl Drop for CountedStream {
    fn drop(&mut self) {
        // Otherwise the kernel would go on offering the rest to a client that does not read.
        if self.is_answering {
            let _ = self.socket.set_zero_linger();
        }
    }
}
