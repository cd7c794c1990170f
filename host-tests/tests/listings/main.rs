//! Listings in AMD's idioms and in ours compute values that were worked out by hand.

mod by_hand;
mod control;
mod manual;
mod memory;
mod mutants;
mod splitting;

use mugo_host::Value;
use mugo_host_tests::vm::{self, Schedule};
use mugo_host_tests::{Case, Launch, Memory, Output, Shape, compare, model};
use mugo_isa::build::Program;
use mugo_isa::text::{Options, assemble, disassemble, parse_channel};
use mugo_isa::{BindingKind, Format};

/// A listing, and what it is given.
struct Run(Case);

/// What it gave.
struct Ran(Case, Output);

fn word(value: &str) -> u32 {
    value.parse::<Value>().unwrap().bits().unwrap()
}

/// The bits of values with blanks between them.
fn words(values: &str) -> Vec<u32> {
    values.split_whitespace().map(word).collect()
}

/// The index of the binding with this name, or of one such as `fc0`.
#[track_caller]
fn slot(case: &Case, name: &str) -> usize {
    let mut bindings = case.program.bindings.iter();
    let found = bindings.position(|binding| {
        let prefix = match binding.kind {
            BindingKind::Constants { .. } => "CB",
            BindingKind::Buffer { .. } => "fc",
            BindingKind::Image { .. } => "t",
            _ => "export",
        };
        binding.name == name || format!("{prefix}{}", binding.number) == name
    });
    found.unwrap_or_else(|| panic!("there is no binding {name}"))
}

impl Run {
    /// One group of the listing, with its uniforms at their defaults.
    #[track_caller]
    fn new(source: &str) -> Self {
        let assembled = |text: &str| match assemble(text, &Options::default()) {
            Ok(assembled) => assembled.into_bytes(),
            Err(error) => panic!("{error}\nin:\n{text}"),
        };
        let file = assembled(source);
        assert!(assembled(&disassemble(&file).unwrap()) == file, "{source}");
        let program = Program::read(&mugo_isa::Program::parse(&file).unwrap()).unwrap();
        let mut case = Case::new(program, Launch::Groups([1; 3]));
        for uniform in &case.program.uniforms {
            let words = &mut case.memories[usize::from(uniform.binding)].words;
            words.resize(uniform.word.into(), 0);
            words.extend(&uniform.default);
        }
        Self(case)
    }

    fn set(mut self, channel: &str, value: &str) -> Self {
        self.0
            .presets
            .push((parse_channel(channel).unwrap(), word(value)));
        self
    }

    #[track_caller]
    fn bind(self, name: &str, values: &str) -> Self {
        self.memory(name, Memory::write(words(values)))
    }

    #[track_caller]
    fn image(self, name: &str, width: u32, format: Format, values: &str) -> Self {
        let mut memory = Memory::write(words(values));
        let height = (memory.words.len() / format.words()) as u32 / width;
        memory.shape = Some(Shape {
            width,
            height,
            format,
        });
        self.memory(name, memory)
    }

    #[track_caller]
    fn memory(mut self, name: &str, memory: Memory) -> Self {
        let slot = slot(&self.0, name);
        self.0.memories[slot] = memory;
        self
    }

    /// Draws a picture on `PIX0`.
    fn draw(mut self, width: u32, height: u32, format: Format) -> Ran {
        self.0.launch = Launch::Grid(width, height);
        self.memory("export0", Memory::target(width, height, format))
            .go()
    }

    /// Runs it on the VM, which must agree with the model.
    #[track_caller]
    fn go(self) -> Ran {
        let outcome = vm::run(&self.0, Schedule::PLAIN);
        compare(&model::run(&self.0), &outcome).unwrap();
        Ran(self.0, outcome.unwrap())
    }
}

impl Ran {
    /// Checks the first thread's channels, which have blanks between them.
    #[track_caller]
    fn has(self, channels: &str, values: &str) -> Self {
        let value = |name| {
            self.1
                .probes
                .iter()
                .find(|probe| Some(probe.0) == parse_channel(name))
                .unwrap()
                .1
        };
        let found: Vec<_> = channels.split_whitespace().map(value).collect();
        assert_eq!(found, words(values), "{channels} are {found:#x?}");
        self
    }

    #[track_caller]
    fn holds(self, name: &str, values: &str) -> Self {
        assert_eq!(
            self.1.memories[slot(&self.0, name)],
            words(values),
            "in {name}"
        );
        self
    }
}

/// Runs code in four lanes, whose `R0.x` is 0 to 3, and checks what each leaves in `R2.x`.
#[track_caller]
fn assert_lanes(code: &str, values: &str) {
    let source = format!(
        ".lanes 4\n{code}\nMEM_RAT_CACHELESS_STORE_RAW: RAT(0)[R0].x___, R2\nEND_OF_PROGRAM"
    );
    Run::new(&source)
        .bind("fc0", "99 99 99 99")
        .go()
        .holds("fc0", values);
}
