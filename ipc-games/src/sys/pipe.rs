//! Half-duplex pipes that carry messages of one fixed type.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::marker::PhantomData;
use std::os::fd::{AsFd, BorrowedFd};

use bytemuck::Pod;

/// The end of a pipe that is written.
#[derive(Debug)]
pub struct Sender<T>(PipeWriter, PhantomData<T>);

/// The end of a pipe that is read.
#[derive(Debug)]
pub struct Receiver<T>(PipeReader, PhantomData<T>);

/// Makes a pipe. After a fork, each process must drop the end that it does not use, or neither
/// will learn of the other's death.
pub fn pipe<T: Pod>() -> io::Result<(Sender<T>, Receiver<T>)> {
    // The kernel writes this much at once, so a message arrives whole or not at all.
    const { assert!(size_of::<T>() <= libc::PIPE_BUF) };
    let (reader, writer) = io::pipe()?;
    Ok((Sender(writer, PhantomData), Receiver(reader, PhantomData)))
}

impl<T: Pod> Sender<T> {
    /// Sends a message. It fails with `BrokenPipe` once nobody can receive it.
    pub fn send(&mut self, message: T) -> io::Result<()> {
        self.0.write_all(bytemuck::bytes_of(&message))
    }
}

impl<T: Pod> Receiver<T> {
    /// Waits for a message. It gives nothing once nobody can send one.
    pub fn receive(&mut self) -> io::Result<Option<T>> {
        let mut message = T::zeroed();
        match self.0.read_exact(bytemuck::bytes_of_mut(&mut message)) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
            outcome => outcome.map(|()| Some(message)),
        }
    }
}

impl<T> AsFd for Receiver<T> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
