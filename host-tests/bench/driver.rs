//! Measures the cache and the linker.
//!
//! Times are the process's CPU time, with what the system spends on its files.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use mugo_host::cache::Cache;
use mugo_host::link::{self, Fragment, Joins};
use mugo_host::{BuildOptions, Language, Shader};

const RAYMARCH: &str = include_str!("raymarch.wgsl");

/// How many times as fast as a compile a hit must be.
const LEAST_GAIN: f64 = 10.0;

/// The most that all the permutations may take, on one core.
const LINK_LIMIT: Duration = Duration::from_secs(2);

const MATERIAL: &str = "
    fn pattern(p: vec2f) -> f32;
    fn curve(t: f32) -> f32;
    fn colour(t: f32) -> vec3f;

    @group(0) @binding(0) var<uniform> time: f32;

    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        let p = rotate2d(8 * uv - 4, 0.1 * time);
        let shade = 1 - 0.5 * ease_in_quad(length(uv - 0.5));
        return vec4f(shade * colour(curve(pattern(p))), 1);
    }";

/// Each function that the material lacks, and what each of ten fragments returns for it.
const CHOICES: [(&str, [&str; 10]); 3] = [
    (
        "fn pattern(p: vec2f) -> f32",
        [
            "value_noise(p)",
            "0.5 + gradient_noise(p)",
            "cell_noise(p)",
            "fbm(p, 3)",
            "value_noise3(vec3f(p, p.x * p.y))",
            "hash2(vec2i(floor(p)))",
            "fract(sd_circle(p, 1))",
            "fract(sd_rectangle(p, vec2f(2, 1)))",
            "sd_smooth_union(sd_circle(p, 1), sd_segment(p, vec2f(-3), vec2f(3)), 1)",
            "abs(sd_torus(vec3f(p.x, 0.25, p.y), 2, 1))",
        ],
    ),
    (
        "fn curve(t: f32) -> f32",
        [
            "ease_in_quad(t)",
            "ease_out_quad(t)",
            "ease_in_out_quad(t)",
            "ease_in_cubic(t)",
            "ease_out_cubic(t)",
            "ease_in_out_cubic(t)",
            "ease_in_out_sine(t)",
            "ease_smoother(t)",
            "ease_out_back(t)",
            "ease_out_bounce(t)",
        ],
    ),
    (
        "fn colour(t: f32) -> vec3f",
        [
            "palette_rainbow(t)",
            "palette_fire(t)",
            "palette_ice(t)",
            "palette_ocean(t)",
            "palette_sunset(t)",
            "palette_ramp(t, vec3f(0), vec3f(0.1, 0.8, 0.2), vec3f(1))",
            "palette_cosine(t, vec3f(0.6), vec3f(0.4), vec3f(1, 2, 3), vec3f(0))",
            "hsv_to_rgb(vec3f(t, 1, 1))",
            "hsv_to_rgb(vec3f(0.6, t, t))",
            "hue_shift(palette_fire(t), 0.25)",
        ],
    ),
];

/// Prints a table, and returns what is over its limit.
pub fn measure() -> Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    Ok([cache(folder.path())?, permutations()?].concat())
}

/// The least and the median of the times of so many runs.
fn time(runs: usize, mut run: impl FnMut() -> Result<()>) -> Result<[Duration; 2]> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let start = ProcessTime::now();
        run()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok([times[0], times[runs / 2]])
}

fn print(what: &str, times: [Duration; 2]) {
    let [best, median] = times.map(|time| time.as_secs_f64() * 1e3);
    println!("{what:<52}{best:>10.3}{median:>10.3}");
}

fn print_title(title: &str) {
    println!("\n{title:<52}{:>10}{:>10}", "best, ms", "median");
}

fn cache(folder: &Path) -> Result<Vec<String>> {
    let path = folder.join("raymarch.wgsl");
    fs::write(&path, RAYMARCH)?;
    let (plain, mut cached) = (BuildOptions::default(), BuildOptions::default());
    let cache = Cache::new(folder.join("cache"), Cache::DEFAULT_LIMIT_BYTES);
    cached.cache = Some(cache);
    let expected = Shader::open(&path, &plain)?;
    let open = |options: &BuildOptions| {
        ensure!(Shader::open(&path, options)? == expected);
        Ok(())
    };

    print_title("raymarch.wgsl, from its file to a verified program");
    let compile = time(300, || open(&plain))?;
    print("no cache", compile);
    let miss = time(300, || {
        // It changes the key, and not the program.
        cached.compiler.include_dirs = vec![format!("{:?}", Instant::now()).into()];
        open(&cached)
    })?;
    print("a miss", miss);
    let hit = time(300, || open(&cached))?;
    print("a hit", hit);

    let [best, median] = [0, 1].map(|which| compile[which].div_duration_f64(hit[which]));
    let title = format!("  times as fast (at least {LEAST_GAIN})");
    println!("{title:<52}{best:>10.1}{median:>10.1}");
    let excess = format!("a hit is {best:.1} times as fast as a compile, and must be {LEAST_GAIN}");
    Ok((best < LEAST_GAIN).then_some(excess).into_iter().collect())
}

/// The number of each choice, in each of the 1,000 permutations.
fn choices() -> impl Iterator<Item = [usize; 3]> {
    (0..1000).map(|number| [number % 10, number / 10 % 10, number / 100])
}

fn permutations() -> Result<Vec<String>> {
    let mut options = BuildOptions::default();
    options.libraries.push(link::STANDARD.into());
    let (path, language) = (Path::new("material.wgsl"), Language::Wgsl);
    let sources = CHOICES.map(|(head, all)| all.map(|it| format!("{head} {{ return {it}; }}\n")));
    let compile = |source: &str| link::compile(path, source.as_bytes(), language, &options);
    let material = compile(MATERIAL)?;
    let fragments = sources.as_flattened().iter().map(|source| compile(source));
    let fragments = fragments.collect::<Result<Vec<_>, _>>()?;
    let chosen = |choice: [usize; 3]| [0, 1, 2].map(|n| &fragments[10 * n + choice[n]]);

    print_title("1,000 permutations of a material, on one core");
    let all = |build: &dyn Fn([usize; 3]) -> Result<Shader, mugo_host::Error>| {
        time(3, || {
            let programs = choices().map(|it| Ok(build(it)?.bytes().to_vec()));
            ensure!(programs.collect::<Result<HashSet<_>>>()?.len() == 1000);
            Ok(())
        })
    };
    let linked = all(&|choice| link::link(&material, &chosen(choice), &options))?;
    let limit = LINK_LIMIT.as_millis();
    print(
        &format!("linked to verified programs (limit {limit})"),
        linked,
    );
    let merged = time(3, || {
        choices().try_for_each(|choice| {
            let libraries = [&chosen(choice)[..], &[Fragment::standard()]].concat();
            mugo_compiler::link::link(&material, &libraries, Joins::Optimised)?;
            Ok(())
        })
    })?;
    print("  of which the linker, up to one module", merged);
    let mut kept = options.clone();
    kept.joins = Joins::Kept;
    let times = all(&|choice| link::link(&material, &chosen(choice), &kept))?;
    print("the same with --no-lto", times);

    let standard = mugo_compiler::internal::standard_source("<std>".as_ref()).unwrap_or_default();
    let (_, body) = MATERIAL.split_once("\n\n").unwrap_or_default();
    let pasted = all(&|choice| {
        let parts = [0, 1, 2].map(|n| sources[n][choice[n]].as_str()).concat();
        let source = format!("{standard}{parts}{body}");
        Shader::compile(path, source.as_bytes(), language, &BuildOptions::default())
    })?;
    print("each compiled from one text, with the library", pasted);

    let excess = format!(
        "the permutations take {:.2?}, and may take {LINK_LIMIT:?}",
        linked[0]
    );
    Ok((linked[0] > LINK_LIMIT)
        .then_some(excess)
        .into_iter()
        .collect())
}
