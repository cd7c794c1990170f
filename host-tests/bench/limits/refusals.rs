//! Inputs beyond a limit, and what the refusal of each must say.

use anyhow::{Context, Result};
use image::ImageFormat;

use super::Job;
use super::jobs::picture;
use super::shaders::{LANGUAGES, Language, PIXELS, TEXTURED};
use super::shaders::{mapped, numbered, with_layout, with_texture};

/// Is told a name, the job, and a part of its message.
type Try<'a> = &'a mut dyn FnMut(&str, Job, &str) -> Result<()>;

const MIB: usize = 1 << 20;

pub fn each(refuse: Try) -> Result<()> {
    for (name, language) in LANGUAGES {
        sources(language, &mut |what, job, says| {
            refuse(&format!("{name}: {what}"), job, says)
        })?;
    }
    programs(refuse)?;
    pictures(refuse)?;
    other_files(refuse)
}

fn sources(language: Language, refuse: Try) -> Result<()> {
    let body = |body: &str| language.build("", body);
    let lines = |bytes| body(&"v = v + 1.0;\n".repeat(bytes / 13));
    refuse("513 KiB", lines(513 << 10), "the limit is 524288")?;
    refuse("3.9 MiB", lines(4000 << 10), "the limit is 524288")?;
    refuse("31 MiB", lines(31 * MIB), "the source is too long")?;
    let brackets = format!("v = {}v{};", "(".repeat(100_000), ")".repeat(100_000));
    refuse("100,000 brackets", body(&brackets), "the limit is 100")?;
    let loops = numbered(33, "while (b[NEXT] > v) { v += 1.0;") + &"}".repeat(33);
    refuse("33 loops", body(&loops), "the limit is 32")?;
    let array = language.spell("var a: array<f32, 100000000>;", "float a[100000000];");
    let index = language.spell("v = a[u32(v)];", "v = a[uint(v)];");
    refuse(
        "a huge array",
        body(&[array, index].concat()),
        "the limit is 16,384",
    )?;
    let group = language.build_in_groups(1025, "", "");
    refuse("1,025 threads", group, "the limit is 1,024")?;

    let twice = language.function("gNEXT") + "{ return gLAST(x) + gLAST(x + 1.0); }";
    let calls = language.function("g0") + "{ return x; }" + &numbered(40, &twice);
    let calls = language.build(&calls, "v = g40(v);");
    refuse(
        "calls that double 40 times",
        calls,
        "the limit is 1,000,000",
    )?;
    let first = language.spell("struct S0 { a: f32 }", "struct S0 { float a; };");
    let twice = language.spell(
        "struct SNEXT { a: SLAST, b: SLAST }",
        "struct SNEXT { SLAST a, b; };",
    );
    let used = ["var s: S30;", "S30 s;", "S30 s = (S30)0;"][language as usize];
    let structs = language.build(&(first.to_owned() + &numbered(30, twice)), used);
    refuse(
        "a struct that doubles 30 times",
        structs,
        language.spell("the maximum size is", "the limit is"),
    )?;
    if language == Language::Wgsl {
        return Ok(());
    }

    let macros = "#define M0 ;\n".to_owned() + &numbered(40, "#define MNEXT MLAST MLAST");
    refuse(
        "a macro that doubles 40 times",
        language.build(&macros, "M40"),
        "the limit is",
    )?;
    let nested = format!("{};{}", "M(".repeat(40), ")".repeat(40));
    let argument = language.build("#define M(x) x x", &nested);
    refuse(
        "an argument that doubles 40 times",
        argument,
        "the limit is",
    )?;
    let itself = format!("#include \"{}\"\n", language.file_name()).repeat(2);
    refuse(
        "a file that includes itself",
        language.build(&itself, ""),
        "the limit is 100",
    )
}

fn programs(refuse: Try) -> Result<()> {
    for (name, file) in [("a listing", "a.vliw"), ("SPIR-V", "a.spv")] {
        let job = Job::build(file, vec![b' '; 32 * MIB + 1]);
        refuse(&format!("{name} of over 32 MiB"), job, "33554433 bytes")?;
    }
    let listing = |text: &str| Job::build("a.vliw", text);
    let operations = listing(&"ADD R1.x, R1.x, R0.x\n".repeat(1_000_001));
    refuse("a listing: 1,000,001 operations", operations, "1000001")?;
    let loops = listing(&"loop\n".repeat(1_000_000));
    refuse("a listing: a million loops", loops, "the limit is 32")?;
    refuse(
        "a listing: scratch",
        listing(".scratch 16388"),
        "the limit is 16384",
    )?;
    refuse(
        "a listing: 1,025 threads",
        listing(".group 1025"),
        "the limit is 1024",
    )?;

    let run = |arguments| Job::new(arguments).with("a.vliw", PIXELS);
    refuse(
        "65,536 groups",
        run("run a.vliw --groups 65536"),
        "the limit is 65535",
    )?;
    let wide = run("render a.vliw --size 16385x1 -o a.png");
    refuse(
        "a picture of 16,385 pixels across",
        wide,
        "the limit is 16384",
    )?;
    let endless = Job::new("render a.vliw --size 16384x16384 -o a.png");
    let endless = endless.with(
        "a.vliw",
        "loop\nADD R0.x, R0.x, 1.0\nendloop\nEXPORT PIX0, R0",
    );
    refuse("an endless loop", endless, "out of fuel")
}

fn pictures(refuse: Try) -> Result<()> {
    let (png, jpeg) = (
        picture([64; 2], ImageFormat::Png)?,
        picture([64; 2], ImageFormat::Jpeg)?,
    );
    let frame = jpeg.windows(2).position(|it| it == [0xff, 0xc0]);
    let frame = frame.context("the JPEG has no frame")?;
    for (side, says) in [
        (8_u16, "8x8"),
        (16_384, "16384x16384"),
        (65_535, "the limit is 16384"),
    ] {
        let (mut png, mut jpeg) = (png.clone(), jpeg.clone());
        png[16..24].copy_from_slice(&u32::from(side).to_be_bytes().repeat(2));
        let crc = crc32fast::hash(&png[12..29]);
        png[29..33].copy_from_slice(&crc.to_be_bytes());
        jpeg[frame + 5..frame + 9].copy_from_slice(&side.to_be_bytes().repeat(2));
        for (name, file) in [("PNG", png), ("JPEG", jpeg)] {
            let name = format!("a {name} of 64x64 that says {side}x{side}");
            refuse(&name, with_texture(file), says)?;
        }
    }
    Ok(())
}

fn other_files(refuse: Try) -> Result<()> {
    for (what, arguments) in [
        ("source", "build /dev/zero -o a.mugo"),
        ("buffer", "run a.vliw --buffer b=/dev/zero"),
        ("texture", "run a.wgsl --texture t=/dev/zero"),
        ("set-up", "render a.wgsl --setup /dev/zero"),
        ("profile", "build a.wgsl --profile /dev/zero"),
        ("model", "import /dev/zero -o b.wgsl"),
    ] {
        let job = Job::new(arguments).with("a.vliw", ".buffer b\nEND_OF_PROGRAM");
        refuse(
            &format!("an endless {what}"),
            job.with("a.wgsl", TEXTURED),
            "the limit for",
        )?;
    }

    let panels = with_layout("type = 'matrix'\nwidth = 16384\nheight = 16384\npanels = [999, 999]");
    refuse("a set-up of huge panels", panels, "16367616x16367616")?;
    let rows = mapped("a.csv", "1,2\n".repeat(1_000_000));
    refuse("a million LEDs in CSV", rows, "1000000 rows")?;
    let columns = mapped("a.csv", ("1,".repeat(100_000) + "\n").repeat(2));
    refuse("100,000 columns in CSV", columns, "which columns")?;
    let points = mapped("a.json", format!("[{}]", "[1,2],".repeat(690_000)));
    refuse("690,000 LEDs in JSON", points, "690000 LEDs")?;

    let nodes = Job::build("a.toml", numbered(20_000, "node.nNEXT.shader = 'a.wgsl'"));
    refuse("a graph of 20,000 nodes", nodes, "the limit is 63")?;
    let lists = Job::build("a.toml", format!("x = [{}]", "[],".repeat(10 * MIB)));
    refuse("a graph of 30 MiB", lists, "the limit")?;

    let model = |header: String| {
        let file = [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
        Job::new("import a.safetensors").with("a.safetensors", file)
    };
    let tensor = r#""dtype": "F32", "shape": [100000, 100000], "data_offsets": [0, 40000000000]"#;
    let lie = model(format!(r#"{{"weight": {{{tensor}}}}}"#));
    refuse("a model that says it has 40 GB", lie, "cut off")?;
    let header = model(format!(r#"{{"a": [{}0]}}"#, "0,".repeat(31 * MIB)));
    refuse(
        "a model with a header of 62 MiB",
        header,
        "the limit is 4194304",
    )
}
