//! `mugo render`.

use crate::args::Render;
use crate::failure::Failure;
use crate::job;
use crate::output::Screen;
use mugo_host::graph::Outline;
use mugo_host::lights::Rig;
use mugo_host::{Error, FileFormat, Frame, files};
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
struct Report {
    width: u32,
    height: u32,
    frames: u32,
    fps: u16,
    /// For each frame, if they are counted.
    cycles: Vec<u64>,
}

pub fn render(args: &Render) -> Result<(), Failure> {
    let file = match args.output.as_deref() {
        Some(path) => Some((path, file_format(path)?)),
        None => None,
    };
    args.job.check_usage(args.output.as_deref())?;
    let shader = args.job.source.load(&args.job.machine.on)?;
    let mut setup = args.job.bind(&shader)?;
    let colour = setup.read_colour()?;
    let outs = args.job.outs(&mut setup)?;
    let rig = args.setup.as_deref().map(Rig::from_file).transpose()?;
    let mut frame = match (&rig, &args.size) {
        (Some(rig), _) => rig.frame(),
        (None, Some(size)) => Frame::new(size.width, size.height),
        (None, None) => return Err(Failure::Usage("give --size or --setup".into())),
    };
    let fps = args.fps.unwrap_or(frame.fps);
    (frame.start, frame.fps) = (args.time, fps);
    if let Some((path, _)) = file {
        files::check_writable(path)?;
    }
    args.job.warn_of_unbound(&setup);

    let mut report = Report {
        width: frame.width,
        height: frame.height,
        frames: args.frames,
        fps,
        cycles: Vec::new(),
    };
    let mut device = args.job.machine.open()?;
    let mut files = job::Files::new();
    let mut work = |index| {
        frame.index = index;
        match &rig {
            Some(rig) => rig.work(&setup, &frame),
            None => setup.draw(&frame),
        }
    };
    // Only a graph remembers anything of a frame.
    for index in 0..Outline::of(&shader).map_or(0, |_| args.skip) {
        device.run(&work(index)?)?;
    }
    let mut draw = |index: u32| {
        let work = work(index.saturating_add(args.skip))?;
        let outcome = device.run(&work)?;
        if index + 1 == args.frames {
            files = job::encode(&outs, &work, &outcome)?;
        }
        let picture = match &rig {
            Some(rig) if file.is_some() => rig.portrait(&rig.words(&colour, &work, &outcome)?),
            Some(rig) => rig.preview(&rig.words(&colour, &work, &outcome)?),
            None => colour.picture(&work, &outcome)?.opaque(),
        };
        Ok::<_, Error>((picture, outcome.cycles))
    };

    if let Some((path, format)) = file {
        let bytes = format.encode_frames(args.frames, fps, |index| {
            let (picture, cycles) = draw(index)?;
            report.cycles.extend(cycles);
            Ok::<_, Error>(picture)
        })?;
        files.push((path, bytes));
    } else if args.job.json.is_set {
        for index in 0..args.frames {
            report.cycles.extend(draw(index)?.1);
        }
    } else {
        let mut screen = Screen::new(fps);
        for index in 0..args.frames {
            let (picture, cycles) = draw(index)?;
            let caption = cycles.map(job::cycles_line).unwrap_or_default();
            match screen.show(&picture, &caption) {
                // The files are still wanted.
                Err(Failure::OutputClosed) if !outs.is_empty() => {}
                shown => shown?,
            }
        }
    }
    let lines = |it: &Report| it.cycles.iter().copied().map(job::cycles_line).collect();
    job::deliver(&args.job.json.choose(&report, lines), &files)
}

/// A name with no extension, as a stream has, gets a PNG.
pub fn file_format(path: &Path) -> Result<FileFormat, Failure> {
    match job::picture_format(path)? {
        Some(format) => Ok(format),
        None if path.extension().is_none() => Ok(FileFormat::Png),
        None => Err(job::unknown_format(path)),
    }
}
