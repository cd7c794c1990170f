//! The PC's end of the link.

use core::fmt;
use core::time::Duration;

use crate::frame::{Deframer, FrameBuffer, kind};
use crate::message::{Notice, Reason, Refusal, Reply, Request};

/// A stream of bytes to and from a board, which may lose, repeat or change them.
pub trait Port {
    /// How the stream fails for good.
    type Error;

    /// Sends bytes.
    fn send(&mut self, bytes: &[u8]) -> Result<(), Self::Error>;

    /// The next byte. Returns `None` if there is none yet, after waiting at most about `timeout`.
    fn receive(&mut self, timeout: Duration) -> Result<Option<u8>, Self::Error>;

    /// The time since some fixed moment.
    fn now(&self) -> Duration;

    /// Called with each notice from the board.
    fn notice(&mut self, notice: Notice);
}

/// How long a [`Client`] waits.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The time after which a request is sent again.
    pub retry: Duration,
    /// The time after which the board is given up.
    pub patience: Duration,
}

/// Why a request got no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error<E> {
    /// The port failed.
    Port(E),
    /// The board said nothing of use for this long.
    Silent(Duration),
    /// The board has restarted, and forgotten the session.
    Restarted,
    /// The request holds more than [`MAX_DATA`](crate::MAX_DATA).
    TooLong,
    /// The answer is not one that this version knows.
    Unintelligible,
}

impl<E: fmt::Display> fmt::Display for Error<E> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Port(error) => error.fmt(f),
            Self::Silent(time) => write!(f, "the board did not answer within {time:?}"),
            Self::Restarted => f.write_str("the board has restarted"),
            Self::TooLong => f.write_str("a request does not fit a frame"),
            Self::Unintelligible => f.write_str("the board's answer is from an unknown protocol"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> core::error::Error for Error<E> {}

/// What ended a wait.
#[derive(PartialEq)]
enum Event {
    Answer,
    Booted,
    Stopped,
}

/// The PC's end of the link. The first request must be [`Request::Hello`].
pub struct Client<P> {
    port: P,
    timing: Timing,
    incoming: Deframer,
    sequence: u16,
}

impl<P: Port> Client<P> {
    /// Starts numbering after `sequence`. Pick that at random, so that an answer left over from
    /// an earlier session is not mistaken for a new one.
    pub fn new(port: P, timing: Timing, sequence: u16) -> Self {
        Self {
            port,
            timing,
            incoming: Deframer::default(),
            sequence,
        }
    }

    /// The port.
    pub fn port(&mut self) -> &mut P {
        &mut self.port
    }

    /// Sends a request until it is answered. After an error, start again with a hello.
    pub fn call(
        &mut self,
        request: &Request,
    ) -> Result<Result<Reply<'_>, Refusal<'_>>, Error<P::Error>> {
        let mut frame = FrameBuffer::default();
        let sequence = self.sequence.wrapping_add(1);
        if !frame.encode(kind::REQUEST, sequence, request) {
            return Err(Error::TooLong);
        }
        self.sequence = sequence;

        let start = self.port.now();
        loop {
            self.port.send(frame.bytes()).map_err(Error::Port)?;
            // A board that has only just booted has missed the request.
            if self.wait_for(&[Event::Answer, Event::Booted])? == Some(Event::Answer) {
                break;
            }
            if self.port.now() - start >= self.timing.patience {
                return Err(Error::Silent(self.timing.patience));
            }
        }
        let answer = self
            .incoming
            .frame()
            .map(|frame| postcard::from_bytes(frame.body));
        match answer {
            Some(Ok(Err(Refusal {
                reason: Reason::NO_SESSION,
                ..
            }))) => Err(Error::Restarted),
            Some(Ok(answer)) => Ok(answer),
            _ => Err(Error::Unintelligible),
        }
    }

    /// Waits until it is worth asking for a running job's status again: until the board says that
    /// the job has stopped, or for [`Timing::retry`] in case that notice is lost.
    pub fn wait(&mut self) -> Result<(), Error<P::Error>> {
        self.wait_for(&[Event::Stopped, Event::Booted]).map(drop)
    }

    fn wait_for(&mut self, events: &[Event]) -> Result<Option<Event>, Error<P::Error>> {
        let deadline = self.port.now() + self.timing.retry;
        while let Some(left) = deadline
            .checked_sub(self.port.now())
            .filter(|left| !left.is_zero())
        {
            let byte = self.port.receive(left).map_err(Error::Port)?;
            let event = byte.and_then(|byte| self.take(byte));
            if event.as_ref().is_some_and(|event| events.contains(event)) {
                return Ok(event);
            }
        }
        Ok(None)
    }

    fn take(&mut self, byte: u8) -> Option<Event> {
        let frame = self.incoming.push(byte)?;
        match frame.kind {
            kind::ANSWER if frame.sequence == self.sequence => Some(Event::Answer),
            kind::NOTICE => {
                let notice = postcard::from_bytes(frame.body).ok()?;
                self.port.notice(notice);
                match notice {
                    Notice::Booted => Some(Event::Booted),
                    Notice::Stopped => Some(Event::Stopped),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
