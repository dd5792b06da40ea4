//! A socket that tells its [`Client`] what passes through it.

use std::io;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::clients::Client;

/// It asks for the body, and so answers nothing.
const CONTINUE: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\n";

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
        if !self.client.may_send() {
            // Those that must go have been woken, and close before our next turn.
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
        self.client.sent(buffer.filled().len() - before);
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
        self.client.holds(bytes.len());
        Pin::new(&mut self.socket).poll_write(context, bytes)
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
