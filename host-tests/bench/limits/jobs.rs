//! Sound jobs, of a size that can be chosen.

use std::io::Cursor;

use anyhow::Result;
use image::{ImageFormat, RgbImage};

use super::Job;
use super::shaders::{LANGUAGES, PIXELS, TEXTURED, mapped, numbered, with_texture};

/// Is told what the size counts, the usual size, and how to make the job of any.
type Try<'a> = &'a mut dyn FnMut(&str, usize, &dyn Fn(usize) -> Result<Job>) -> Result<()>;

const PLASMA: &str = include_str!("../plasma.wgsl");

pub fn each(measure: Try) -> Result<()> {
    for (name, language) in LANGUAGES {
        measure(&format!("statements of {name}"), 300, &|count| {
            Ok(language.build("", &numbered(count, "v = v * b[NEXT] + NEXT.5;")))
        })?;
        measure(&format!("functions of {name}"), 200, &|count| {
            let body = "{\n if (x > NEXT.0) {\n return sin(x) * NEXT.5;\n }\n return x * x;\n}";
            let functions = numbered(count, &(language.function("gNEXT") + body));
            Ok(language.build(&functions, &numbered(count, "v = gNEXT(v);")))
        })?;
        measure(&format!("uniforms of {name}"), 100, &|count| {
            let members = numbered(count, language.spell("uNEXT: f32,", "uniform float uNEXT;"));
            let block = "struct U { ALL } @group(0) @binding(1) var<uniform> u: U;";
            let uniforms = language.spell(block, "ALL").replace("ALL", &members);
            let sum = numbered(count, language.spell("v += u.uNEXT;", "v += uNEXT;"));
            Ok(language.build(&uniforms, &sum))
        })?;
    }
    measure("lines of a listing", 10_000, &|count| {
        Ok(Job::build(
            "a.vliw",
            numbered(count, "MULADD R1.x, R1.x, R0.x, NEXT.5"),
        ))
    })?;
    measure("rows of 512 pixels", 512, &|rows| {
        let job = Job::new(format!("render a.vliw --size 512x{rows} -o a.png"));
        Ok(job.with("a.vliw", PIXELS))
    })?;
    measure("frames of a GIF", 60, &|frames| {
        let job = Job::new(format!(
            "render a.wgsl --size 64x64 --frames {frames} -o a.gif"
        ));
        Ok(job.with("a.wgsl", PLASMA))
    })?;
    measure("MiB of a buffer", 4, &|mib| {
        let job = Job::new("run a.vliw --buffer b=a.bin --out b=b.bin");
        Ok(job
            .with("a.vliw", ".buffer b write\nEND_OF_PROGRAM")
            .with("a.bin", vec![1; mib << 20]))
    })?;
    for (name, format) in [("PNG", ImageFormat::Png), ("JPEG", ImageFormat::Jpeg)] {
        measure(&format!("rows of a {name} texture"), 512, &|rows| {
            Ok(with_texture(picture([512, rows as u32], format)?))
        })?;
    }
    measure("LEDs in CSV", 1600, &|count| {
        Ok(mapped("a.csv", numbered(count, "NEXT,5;LAST")))
    })?;
    measure("LEDs in JSON", 1600, &|count| {
        Ok(mapped(
            "a.json",
            format!("[{}]", numbered(count, "[NEXT.5, LAST],")),
        ))
    })?;
    measure("nodes of a graph", 6, &|count| {
        let node = "node.nNEXT = { shader = 'a.wgsl', bind.t = 'nLAST' }";
        let graph = "node.n0.shader = 'a.vliw'\n".to_owned() + &numbered(count - 1, node);
        let job = Job::new("render a.toml --size 64x64 -o a.png").with("a.toml", graph);
        Ok(job.with("a.vliw", PIXELS).with("a.wgsl", TEXTURED))
    })
}

pub fn picture([width, height]: [u32; 2], format: ImageFormat) -> Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_fn(width, height, |x, y| [x, y, x ^ y].map(|n| n as u8).into())
        .write_to(&mut file, format)?;
    Ok(file.into_inner())
}
