//! `mugo run`.

use crate::args::Run;
use crate::failure::Failure;
use crate::job;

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

    let lines: String = (args.get.iter().zip(&outcome.probes))
        .map(|(channel, &bits)| format!("{channel} = {bits:#010x} ({:?})\n", f32::from_bits(bits)))
        .collect();
    let files = job::encode(&outs, &work, &outcome)?;
    job::deliver(&(lines + &job::cycles_line(&outcome)), &files)
}
