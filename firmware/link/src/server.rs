//! The board's end of the link.

use core::fmt::{self, Display, Write};

use heapless::String;

use crate::frame::{Deframer, FrameBuffer, MAX_DATA, kind};
use crate::message::{Reason, Refusal, Reply, Request};

/// An error that can be sent as a [`Refusal`], with its `Display` as the text.
pub trait Refuse: Display {
    /// What kind of error it is.
    fn reason(&self) -> Reason;
}

/// The board's end of the link. It carries out each request once, however often it arrives.
#[derive(Default)]
pub struct Server {
    incoming: Deframer,
    answer: FrameBuffer,
    /// The number of the request that `answer` is for, once a session is open.
    answered: Option<u16>,
}

impl Server {
    /// Takes the next byte from the PC, and calls `handle` if it completes a new request.
    /// Returns whether [`answer`](Self::answer) is to be sent now.
    pub fn receive<'a, E: Refuse>(
        &mut self,
        byte: u8,
        handle: impl FnOnce(Request) -> Result<Reply<'a>, E>,
    ) -> bool {
        let Some(frame) = self
            .incoming
            .push(byte)
            .filter(|frame| frame.kind == kind::REQUEST)
        else {
            return false;
        };
        let sequence = frame.sequence;
        let request = postcard::from_bytes(frame.body);
        // A hello sets the numbering, whatever went before.
        if !matches!(request, Ok(Request::Hello)) {
            match self.answered.map(|last| sequence.wrapping_sub(last)) {
                Some(1) => {}
                Some(0) => return true,
                Some(_) => return false,
                None => {
                    self.refuse(sequence, Reason::NO_SESSION, &"no session is open");
                    return true;
                }
            }
        }
        match request.map(handle) {
            Ok(Ok(reply)) => self.set_answer(sequence, Ok(reply)),
            Ok(Err(error)) => self.refuse(sequence, error.reason(), &error),
            Err(_) => {
                let text = "the board's firmware does not know this request; update it";
                self.refuse(sequence, Reason::UNSUPPORTED, &text);
            }
        }
        self.answered = Some(sequence);
        true
    }

    /// The frame that answers the last request.
    pub fn answer(&self) -> &[u8] {
        self.answer.bytes()
    }

    // Kept out of line, so that the text is not on the stack while a request is handled.
    #[inline(never)]
    fn refuse(&mut self, sequence: u16, reason: Reason, error: &dyn Display) {
        let text = clip(error);
        self.set_answer(
            sequence,
            Err(Refusal {
                reason,
                text: &text,
            }),
        );
    }

    fn set_answer(&mut self, sequence: u16, answer: Result<Reply, Refusal>) {
        if !self.answer.encode(kind::ANSWER, sequence, &answer) {
            self.refuse(
                sequence,
                Reason::BAD_REQUEST,
                &"the reply does not fit a frame",
            );
        }
    }
}

/// As much of a text as fits a message.
pub fn clip(text: &dyn Display) -> impl core::ops::Deref<Target = str> + use<> {
    struct Clipped(String<MAX_DATA>);
    impl Write for Clipped {
        fn write_str(&mut self, part: &str) -> fmt::Result {
            part.chars()
                .try_for_each(|c| self.0.push(c))
                .or(Err(fmt::Error))
        }
    }
    let mut clipped = Clipped(String::new());
    // An error only means that the rest was cut off.
    let _ = write!(clipped, "{text}");
    clipped.0
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Refuse for &str {
        fn reason(&self) -> Reason {
            Reason::FAULT
        }
    }

    /// A server that counts the requests it has carried out.
    #[derive(Default)]
    struct Counter {
        server: Server,
        handled: u32,
    }

    impl Counter {
        /// Returns the answer to a request, if there is one, with a reply left out.
        fn ask(
            &mut self,
            sequence: u16,
            body: impl serde::Serialize,
        ) -> Option<Result<(), Reason>> {
            let mut request = FrameBuffer::default();
            request.encode(kind::REQUEST, sequence, &body);
            request.bytes().iter().find(|&&byte| {
                self.server.receive::<&str>(byte, |_| {
                    self.handled += 1;
                    Ok(Reply::Ok)
                })
            })?;
            let mut deframer = Deframer::default();
            self.server
                .answer()
                .iter()
                .find(|&&byte| deframer.push(byte).is_some())?;
            let frame = deframer
                .frame()
                .filter(|frame| frame.sequence == sequence)?;
            let answer: Result<Reply, Refusal> = postcard::from_bytes(frame.body).ok()?;
            Some(answer.map(drop).map_err(|refusal| refusal.reason))
        }
    }

    #[test]
    fn a_repeated_request_is_answered_again_but_carried_out_once() {
        let mut board = Counter::default();
        assert_eq!(board.ask(u16::MAX, Request::Hello), Some(Ok(())));
        assert_eq!(board.ask(0, Request::Resume), Some(Ok(())));
        assert_eq!(board.ask(0, Request::Resume), Some(Ok(())));
        assert_eq!(board.handled, 2);
    }

    #[test]
    fn a_request_out_of_turn_is_ignored() {
        let mut board = Counter::default();
        board.ask(10, Request::Hello);
        assert_eq!(board.ask(9, Request::Resume), None);
        assert_eq!(board.ask(12, Request::Resume), None);
        assert_eq!(board.handled, 1);
    }

    #[test]
    fn nothing_is_carried_out_before_a_hello() {
        let mut board = Counter::default();
        for sequence in [0, 1] {
            assert_eq!(
                board.ask(sequence, Request::Load),
                Some(Err(Reason::NO_SESSION))
            );
        }
        assert_eq!(board.handled, 0);
    }

    #[test]
    fn a_newer_pc_is_refused_an_unknown_request_and_forgiven_extra_fields() {
        let mut board = Counter::default();
        board.ask(0, Request::Hello);
        assert_eq!(board.ask(1, 100u8), Some(Err(Reason::UNSUPPORTED)));
        assert_eq!(board.ask(2, (Request::Load, "a new field")), Some(Ok(())));
    }

    #[test]
    fn a_long_text_is_cut_between_characters() {
        let text = clip(&format_args!("x{:é<300}", ""));
        assert_eq!(text.len(), MAX_DATA - 1);
    }
}
