//! Hands out channels of the `X` registers. Each one used costs RAM, so few are, over and over.

use crate::text::error::{Result, Span};
use crate::text::listing::Listing;
use crate::{Channel, Component, Register};
use alloc::{format, vec::Vec};

const FIRST: usize = Register::X0.channel(Component::X).index();

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Free,
    Untouched,
    Taken,
}

pub struct Spare(Vec<(State, Channel)>);

impl Spare {
    /// All the channels that the listing does not name itself.
    pub fn new(listing: &Listing<'_>) -> Self {
        let stated = [&listing.stated.live_in, &listing.stated.live_out];
        let sets = || {
            stated
                .into_iter()
                .flatten()
                .chain([&listing.read, &listing.written])
        };
        let channels = (FIRST..).map_while(Channel::from_index);
        let unnamed = channels.filter(|&channel| !sets().any(|set| set.contains(channel)));
        Self(unnamed.map(|channel| (State::Untouched, channel)).collect())
    }

    /// A channel until it is released: of this component, if a vector slot is to write it.
    pub fn take(&mut self, component: Option<Component>, span: Span) -> Result<Channel> {
        let fits = |channel: Channel| component.is_none_or(|wanted| wanted == channel.component());
        self.take_best(
            |state, channel| state != State::Taken && fits(channel),
            span,
        )
    }

    /// A channel that no other code uses, so that it keeps its value over a call.
    pub fn take_for_good(&mut self, span: Span) -> Result<Channel> {
        self.take_best(|state, _| state == State::Untouched, span)
    }

    fn take_best(&mut self, fits: impl Fn(State, Channel) -> bool, span: Span) -> Result<Channel> {
        let limit = self.0.len();
        let Some((state, channel)) = self
            .0
            .iter_mut()
            .filter(|entry| fits(entry.0, entry.1))
            .min()
        else {
            let fault = span.fault(format!("too many values wait in X registers here; the limit is {limit} channels, a quarter each in x, y, z and w"));
            return Err(fault.help("take queued values sooner, or keep results in R registers"));
        };
        *state = State::Taken;
        Ok(*channel)
    }

    pub fn release(&mut self, channel: Channel) {
        if let Some(entry) = self.0.iter_mut().find(|entry| entry.1 == channel) {
            entry.0 = State::Free;
        }
    }
}
