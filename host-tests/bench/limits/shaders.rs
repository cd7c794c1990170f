//! One compute shader in each language, with a buffer of floats `b` and whatever else is asked for.

use super::Job;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Wgsl,
    Glsl,
    Hlsl,
}

pub const LANGUAGES: [(&str, Language); 3] = [
    ("WGSL", Language::Wgsl),
    ("GLSL", Language::Glsl),
    ("HLSL", Language::Hlsl),
];

/// A listing that draws.
pub const PIXELS: &str = "EXPORT PIX0, R0";

/// A shader that shows its texture `t`.
pub const TEXTURED: &str = "@group(0) @binding(0) var t: texture_2d<f32>;
    @fragment fn main() -> @location(0) vec4f { return textureLoad(t, vec2i(0), 0); }";

/// A line for each number from 1, with `NEXT` as that number and `LAST` as the one before.
pub fn numbered(count: usize, line: &str) -> String {
    let nth = |n: usize| {
        line.replace("NEXT", &n.to_string())
            .replace("LAST", &(n - 1).to_string())
    };
    (1..=count).map(|n| nth(n) + "\n").collect()
}

/// Draws on the LEDs of a map.
pub fn mapped(name: &str, map: String) -> Job {
    with_layout(&format!("type = 'map'\nfile = '{name}'")).with(name, map)
}

pub fn with_layout(layout: &str) -> Job {
    let setup = "power.limit_ma = 'none'\noutput = { type = 'ws2812', pin = 2 }\n[layout]\n";
    let job = Job::new("render a.vliw --setup a.toml -o a.png").with("a.vliw", PIXELS);
    job.with("a.toml", setup.to_owned() + layout)
}

pub fn with_texture(picture: Vec<u8>) -> Job {
    let job = Job::new("render a.wgsl --texture t=picture --size 1x1 -o a.png");
    job.with("a.wgsl", TEXTURED).with("picture", picture)
}

impl Language {
    /// What to write in WGSL, or else in the other two.
    pub fn spell<'a>(self, wgsl: &'a str, others: &'a str) -> &'a str {
        if self == Self::Wgsl { wgsl } else { others }
    }

    /// The head of a function from a float `x` to a float.
    pub fn function(self, name: &str) -> String {
        (self.spell("fn NAME(x: f32) -> f32", "float NAME(float x)")).replace("NAME", name)
    }

    pub fn file_name(self) -> &'static str {
        ["a.wgsl", "a.comp", "a.hlsl"][self as usize]
    }

    /// Builds a shader whose body has a variable `v`, which it stores at its end.
    pub fn build(self, declarations: &str, body: &str) -> Job {
        self.build_in_groups(1, declarations, body)
    }

    pub fn build_in_groups(self, threads: u32, declarations: &str, body: &str) -> Job {
        let head = match self {
            Self::Wgsl => format!(
                "@group(0) @binding(0) var<storage, read_write> b: array<f32>;
                 @compute @workgroup_size({threads}) fn main() {{ var"
            ),
            Self::Glsl => format!(
                "buffer B {{ float b[]; }};
                 layout(local_size_x = {threads}) in; void main() {{ float"
            ),
            Self::Hlsl => format!(
                "RWStructuredBuffer<float> b;
                 [numthreads({threads}, 1, 1)] void main() {{ float"
            ),
        };
        let source = format!("{declarations}\n{head} v = b[0];\n{body}\nb[0] = v; }}\n");
        Job::build(self.file_name(), source)
    }
}
