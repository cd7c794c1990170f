//! `mugo run`.

use crate::args::Run;
use crate::failure::Failure;
use crate::job;
use crate::json::Float;
use serde::Serialize;

#[derive(Serialize)]
struct Report {
    registers: Vec<Register>,
    cycles: Option<u64>,
}

#[derive(Serialize)]
struct Register {
    name: String,
    bits: u32,
    value: Float<f32>,
}

pub fn run(args: &Run) -> Result<(), Failure> {
    args.job.check_usage(None)?;
    let shader = args.job.source.load(&args.job.machine.on)?;
    let mut setup = args.job.bind(&shader)?;
    let outs = args.job.outs(&mut setup)?;
    for &channel in &args.get {
        setup.probe(channel)?;
    }
    let work = setup.dispatch(args.groups)?;
    args.job.warn_of_unbound(&setup);
    let outcome = args.job.machine.open()?.run(&work)?;

    let registers = (args.get.iter().zip(&outcome.probes)).map(|(channel, &bits)| Register {
        name: channel.to_string(),
        bits,
        value: Float(f32::from_bits(bits)),
    });
    let report = Report {
        registers: registers.collect(),
        cycles: outcome.cycles,
    };
    let files = job::encode(&outs, &work, &outcome)?;
    job::deliver(&args.job.json.choose(&report, Report::text), &files)
}

impl Report {
    fn text(&self) -> String {
        let line = |it: &Register| format!("{} = {:#010x} ({:?})\n", it.name, it.bits, it.value.0);
        let lines = self.registers.iter().map(line);
        lines.chain(self.cycles.map(job::cycles_line)).collect()
    }
}
