//! Whatever comes down the wire, each end takes just the frames that the manual describes, and the
//! board carries out each request once and answers it. A recipe or a playlist that a request
//! carries reads the same when it has been written again.
//!
//! The input is a list of frames, which get their checksums here, and noise.

use crate::Target;
use crate::input::{Input, chunk, words};
use crc::{CRC_32_ISO_HDLC, Crc};
use mugo_link::message::{Area, Item, Notice, Reason, Refusal, Reply, Request, TaskId};
use mugo_link::playlist::{Entry, Playlist};
use mugo_link::recipe::{self, Feed, Header, Name, Recipe, Role, Slot, Source, Uniform, Writer};
use mugo_link::{Client, Error, MAX_DATA, Port, Refuse, Server, Timing};
use std::convert::Infallible;
use std::fmt;
use std::time::Duration;

/// The target.
pub const TARGET: Target = Target {
    name: "link",
    check,
    seeds,
};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
/// Between two zeros.
const MAX_FRAME: usize = MAX_DATA + 32;

// The kinds of frames. In the input, 0 stands for noise.
const REQUEST: u8 = 1;
const ANSWER: u8 = 2;
const NOTICE: u8 = 3;

type Answer<'a> = Result<Reply<'a>, Refusal<'a>>;

fn check(input: &[u8]) -> bool {
    let (mut input, mut wire, mut sequence) = (Input(input), Vec::new(), u16::MAX);
    while !input.is_empty() {
        let (kind, step, body) = (input.u8() % 5, input.u8() as i8, input.chunk());
        sequence = sequence.wrapping_add_signed(step.into());
        match kind {
            0 => wire.extend(body),
            _ => wire.extend(Frame::new(kind, sequence, body).encode()),
        }
    }
    at_the_board(&wire) | at_the_pc(&wire)
}

/// A frame as the manual describes it.
struct Frame {
    kind: u8,
    sequence: u16,
    body: Vec<u8>,
}

impl Frame {
    fn new(kind: u8, sequence: u16, body: &[u8]) -> Self {
        Self {
            kind,
            sequence,
            body: body.to_vec(),
        }
    }

    fn encode(&self) -> Vec<u8> {
        let mut plain = [&[self.kind][..], &self.sequence.to_le_bytes(), &self.body].concat();
        plain.extend(CRC.checksum(&plain).to_le_bytes());
        let mut frame = vec![0; cobs::max_encoding_length(plain.len()) + 2];
        let len = cobs::encode(&plain, &mut frame[1..]);
        frame.truncate(len + 2);
        frame
    }

    /// From bytes up to and with the next zero.
    fn decode(piece: &[u8]) -> Option<Self> {
        let encoded = piece.strip_suffix(&[0]).filter(|it| it.len() <= MAX_FRAME);
        let mut plain = encoded?.to_vec();
        let len = cobs::decode_in_place(&mut plain).ok()?;
        let (content, &checksum) = plain[..len].split_last_chunk()?;
        let (&[kind, low, high], body) = content.split_first_chunk()?;
        (CRC.checksum(content).to_le_bytes() == checksum)
            .then(|| Self::new(kind, u16::from_le_bytes([low, high]), body))
    }
}

fn pieces(wire: &[u8]) -> impl Iterator<Item = &[u8]> {
    wire.split_inclusive(|&byte| byte == 0)
}

/// Returns whether a request was carried out.
fn at_the_board(wire: &[u8]) -> bool {
    let (mut server, mut any) = (Server::default(), false);
    // The last request's number, and what it was answered with.
    let mut last: Option<(u16, Vec<u8>)> = None;
    for piece in pieces(wire) {
        piece.iter().for_each(|&byte| server.receive(byte));
        let frame = Frame::decode(piece).filter(|frame| frame.kind == REQUEST);
        assert_eq!(server.has_request(), frame.is_some());
        let Some(Frame { sequence, body, .. }) = frame else {
            continue;
        };
        let (request, mut is_handled) = (postcard::from_bytes(&body).ok(), false);
        server.answer(|found, answer| {
            assert_eq!(Some(found), request);
            is_handled = true;
            answer.send(carry_out(found))
        });
        let sent = server.unsent().to_vec();
        server.sent(sent.len());
        assert!(!server.has_unsent());

        let step = last.as_ref().map(|last| sequence.wrapping_sub(last.0));
        let is_next = request == Some(Request::Hello) || step == Some(1);
        assert_eq!(is_handled, is_next && request.is_some());
        any |= is_handled;
        let expected = match (step, request) {
            (_, Some(request)) if is_next => carry_out(request).map_err(|it| it.reason()),
            (Some(1), _) => Err(Reason::UNSUPPORTED),
            (None, _) => Err(Reason::NO_SESSION),
            (Some(step), _) => {
                let again = last.as_ref().filter(|_| step == 0);
                assert_eq!(sent, again.map_or(&[][..], |last| &last.1));
                continue;
            }
        };
        let frame = Frame::decode(&sent[1..]).expect("an answer is one frame");
        assert_eq!((frame.kind, frame.sequence), (ANSWER, sequence));
        let answer: Answer = postcard::from_bytes(&frame.body).expect("an answer");
        assert_eq!(answer.map_err(|refusal| refusal.reason), expected);
        if is_next {
            last = Some((sequence, sent));
        }
    }
    any
}

/// A board that sends the data and the text of requests back.
fn carry_out(request: Request<'_>) -> Result<Reply<'_>, Unknown<'_>> {
    match request {
        Request::Chunk { data, .. } => {
            check_draft(&words(data));
            Ok(Reply::Data(data))
        }
        Request::Set { name, .. } => Err(Unknown(name)),
        _ => Ok(Reply::Ok),
    }
}

struct Unknown<'a>(&'a str);

impl fmt::Display for Unknown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "there is no {}", self.0)
    }
}

impl Refuse for Unknown<'_> {
    fn reason(&self) -> Reason {
        Reason::NOT_FOUND
    }
}

fn check_draft(words: &[u32]) {
    if let Some(list) = Playlist::parse(words) {
        assert!(list.words().eq(words.iter().copied()));
    }
    let mut edited = Vec::new();
    Recipe::edit(&mut words.to_vec(), &mut |name, target, values| {
        edited.push((name.to_owned(), *target, values.to_vec()));
    });
    let Some(recipe) = Recipe::parse(words) else {
        return;
    };
    let again = rewritten(recipe);
    let again = Recipe::parse(&again).expect("a recipe that was written parses");
    assert!(again.slots().eq(recipe.slots()) && again.uniforms().eq(recipe.uniforms()));
    assert!(again.header() == recipe.header() && again.blobs().eq(recipe.blobs()));
    for it in [Some(recipe), recipe.fallback()].into_iter().flatten() {
        for it in it.uniforms() {
            assert!(edited.contains(&(it.name.into(), it.target, it.values.into())));
        }
    }
}

fn rewritten(recipe: Recipe) -> Vec<u32> {
    let mut writer = Writer::new(Vec::new(), recipe.header());
    recipe.slots().for_each(|slot| writer.slot(slot));
    recipe.uniforms().for_each(|it| writer.uniform(&it));
    if let Some(fallback) = recipe.fallback() {
        writer.fallback(&rewritten(fallback));
    }
    writer.finish()
}

/// A port whose time stands still until it has nothing more to give.
struct Recording<'a> {
    wire: &'a [u8],
    now: Duration,
    notices: usize,
}

impl Port for Recording<'_> {
    type Error = Infallible;

    fn send(&mut self, _: &[u8]) -> Result<(), Infallible> {
        Ok(())
    }

    fn receive(&mut self, timeout: Duration) -> Result<Option<u8>, Infallible> {
        if self.wire.is_empty() {
            self.now += timeout;
        }
        Ok(self.wire.split_off_first().copied())
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn notice(&mut self, _: Notice) {
        self.notices += 1;
    }
}

/// Returns whether a request was answered.
fn at_the_pc(wire: &[u8]) -> bool {
    let (retry, patience) = (Duration::from_secs(1), Duration::from_secs(2));
    let port = Recording {
        wire,
        now: Duration::ZERO,
        notices: 0,
    };
    let mut client = Client::new(port, Timing { retry, patience }, u16::MAX);
    let (mut sequence, mut notices) = (0, 0);
    for frame in pieces(wire).filter_map(Frame::decode) {
        if frame.kind == NOTICE && postcard::from_bytes::<Notice>(&frame.body).is_ok() {
            notices += 1;
        } else if frame.kind == ANSWER && frame.sequence == sequence {
            let expected = match postcard::from_bytes::<Answer>(&frame.body) {
                Ok(Err(refusal)) if refusal.reason == Reason::NO_SESSION => Err(Error::Restarted),
                answer => answer.map_err(|_| Error::Unintelligible),
            };
            assert_eq!(client.call(&Request::Status), expected);
            sequence += 1;
        }
    }
    assert_eq!(client.call(&Request::Status), Err(Error::Silent(patience)));
    assert_eq!(client.port().notices, notices);
    sequence > 0
}

fn seeds() -> Vec<Vec<u8>> {
    let header = Header::new(Name::new("fire").expect("a name"), 1.into(), Role::FRAME);
    let mut recipe = Writer::new(Vec::new(), &header);
    recipe.slot(&Slot::new(0, Source::BLOB, 4));
    recipe.uniform(&Uniform {
        name: "speed",
        target: recipe::Target {
            slot: 0,
            ty: 0,
            word: 0,
            feeds: [Feed::TIME; 4],
        },
        values: &[1],
    });
    recipe.fallback(&Writer::new(Vec::new(), &header).finish());
    let (name, millis) = (header.name.id(), 1000);
    let list = Playlist {
        fade_ms: 500,
        entries: &[Entry { name, millis }],
    };
    let drafts = [recipe.finish(), list.words().collect()];
    let chunks = drafts.iter().map(|words| Request::Chunk {
        offset: 0,
        data: bytemuck::cast_slice(words),
    });
    let requests = [
        Request::Write {
            area: Area::Slot(1),
            offset: 300,
            data: &[0xff; MAX_DATA],
        },
        Request::Set {
            task: TaskId(1),
            name: &"é".repeat(MAX_DATA / 2),
            values: &[0; 4],
        },
        Request::Fetch {
            item: Item::Blob(name),
            offset: 0,
        },
    ];
    let frame = |kind, step, body: postcard::Result<Vec<u8>>| {
        [vec![kind, step], chunk(&body.expect("a message"))].concat()
    };
    let session = |request: Request| {
        let answer: Answer = Ok(Reply::Data(b"data"));
        [
            frame(REQUEST, 1, postcard::to_allocvec(&Request::Hello)),
            frame(NOTICE, 0, postcard::to_allocvec(&Notice::Booted)),
            frame(ANSWER, 0, postcard::to_allocvec(&answer)),
            frame(REQUEST, 1, postcard::to_allocvec(&request)),
        ]
        .concat()
    };
    chunks.chain(requests).map(session).collect()
}
