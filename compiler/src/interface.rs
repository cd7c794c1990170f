//! What the stages of a drawing hand to one another.
//!
//! A shader with a [`Role`] becomes an ordinary compute or pixel program, of the form that a
//! listing of that stage has: it exports `POS0` and `PARAMn`, and a patch lies in LDS. What it needs
//! to know of the stage before comes from [`Options::upstream`](crate::Options::upstream), and what
//! the next needs to know of it is in a section of its file. Only the builder of a drawing reads
//! that, and it leaves the section out of what it stores.
//!
//! A vertex is four words of position, and then four for each location.

use crate::Error;
use mugo_isa::build::Program;
use std::ops::Range;

/// The tag of the section.
const TAG: u16 = 0x8300;

/// The locations that a vertex may have.
pub const LOCATIONS: u32 = 16;
/// The words of the largest vertex.
pub const VERTEX_WORDS: u32 = 4 * (1 + LOCATIONS);
/// The most control points that a patch may have.
pub const CONTROL_POINTS: u32 = 32;

/// The buffer that holds a vertex shader's attributes.
pub const ATTRIBUTES: &str = "vertices";
/// A buffer that stands for the registers that a listing would find filled in. A load at offset 4n,
/// whatever its index, is to get channel n: `R0`, and in a pixel then each parameter.
pub const INPUTS: &str = "stage inputs";
/// A pixel has this further channel: all ones on the front of a triangle.
pub const IS_FRONT: u32 = VERTEX_WORDS;
/// And this: the number of its primitive.
pub const PRIMITIVE: u32 = VERTEX_WORDS + 1;
/// A constant buffer that stands for the patch's LDS, in a domain shader.
pub const PATCH: &str = "stage patch";

/// A shader's part in drawing triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// It runs for each vertex.
    Vertex,
    /// It runs for each patch: GLSL's tessellation control shader.
    Hull,
    /// It runs for each point of a patch: GLSL's tessellation evaluation shader.
    Domain,
    /// It is a compute shader that writes vertices and triangles.
    Mesh,
    /// It runs for each pixel of a triangle.
    Fragment,
}

impl Role {
    /// Every role, in the order of their numbers.
    pub const ALL: &[Self] = &[
        Self::Vertex,
        Self::Hull,
        Self::Domain,
        Self::Mesh,
        Self::Fragment,
    ];

    /// The error for a source that has no entry point for it, or none of that name.
    pub(crate) fn is_missing(self, name: Option<&str>) -> Error {
        let stage = match self {
            Self::Vertex => "vertex",
            Self::Hull => "tessellation control",
            Self::Domain => "tessellation evaluation",
            Self::Mesh => "compute",
            Self::Fragment => "fragment",
        };
        let called = name.map_or(String::new(), |name| format!(" called `{name}`"));
        let error = Error::new(format!("the source has no {stage} shader{called}"));
        match self {
            Self::Hull | Self::Domain => error.with_help("write it in GLSL, or as a listing"),
            Self::Vertex => error.with_help("write it in WGSL or GLSL, or as a listing"),
            _ => error,
        }
    }
}

/// What a stage gives to the next. The default is that of a listing: any location, by its number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Interface {
    /// Its outputs, if they are known.
    pub outputs: Option<Vec<Varying>>,
    /// The size of each of its vertices.
    pub vertex_words: u32,
    /// That of each that it reads from [`ATTRIBUTES`], if it is a vertex shader with inputs.
    pub attribute_words: u32,
    /// For each of those words, whether it is a float.
    pub float_attributes: u128,
    /// The control points of its patch; 0 if its vertices go to the rasteriser.
    pub points: u32,
    /// The word of LDS at which those start.
    pub first_word: u32,
    /// The tessellator's settings that it and the stages before have stated.
    pub modes: Vec<Mode>,
    /// For each word of a vertex, whether a fragment shader wants it flat.
    pub flat: u128,
    /// Likewise, whether without perspective.
    pub linear: u128,
    /// Whether it follows OpenGL, where a flat value is that of a primitive's last vertex.
    pub is_opengl: bool,
}

/// An output of a stage.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Varying {
    /// That of its variable, or of its block.
    pub name: String,
    /// Four times its location, plus its component.
    pub channel: u32,
    /// Where it starts in a vertex; or in LDS, if there is one for the whole patch.
    pub word: u32,
    /// Its scalars, which lie together.
    pub words: u32,
    /// Whether there is one for the whole patch.
    pub is_per_patch: bool,
    /// Whether its scalars are floats.
    pub is_float: bool,
}

impl Varying {
    /// One that each vertex has, in these words.
    pub fn new(name: &str, location: u32, words: Range<u32>, is_float: bool) -> Self {
        Self {
            name: name.into(),
            channel: 4 * location,
            word: words.start,
            words: words.len() as u32,
            is_per_patch: false,
            is_float,
        }
    }
}

/// A setting of the tessellator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Mode {
    Isolines,
    Triangles,
    Quads,
    Integer,
    FractionalOdd,
    FractionalEven,
    Anticlockwise,
    Clockwise,
    Points,
}

impl Mode {
    const ALL: [Self; 9] = [
        Self::Isolines,
        Self::Triangles,
        Self::Quads,
        Self::Integer,
        Self::FractionalOdd,
        Self::FractionalEven,
        Self::Anticlockwise,
        Self::Clockwise,
        Self::Points,
    ];
}

impl Interface {
    /// Takes it out of a program that was compiled with a role.
    pub fn take(program: &mut Program) -> Option<Self> {
        let section = program.skipped_sections.remove(&TAG)?;
        let mut bytes = &section[..];
        let mut interface = Self {
            vertex_words: word(&mut bytes)?,
            attribute_words: word(&mut bytes)?,
            points: word(&mut bytes)?,
            first_word: word(&mut bytes)?,
            flat: u128::from_le_bytes(take(&mut bytes)?),
            linear: u128::from_le_bytes(take(&mut bytes)?),
            float_attributes: u128::from_le_bytes(take(&mut bytes)?),
            is_opengl: word(&mut bytes)? != 0,
            ..Self::default()
        };
        for _ in 0..word(&mut bytes)? {
            (interface.modes).push(*Mode::ALL.get(word(&mut bytes)? as usize)?);
        }
        let outputs = interface.outputs.insert(Vec::new());
        while let Some([is_per_patch, is_float, length]) = take(&mut bytes) {
            outputs.push(Varying {
                name: String::from_utf8_lossy(bytes.split_off(..length.into())?).into(),
                channel: word(&mut bytes)?,
                word: word(&mut bytes)?,
                words: word(&mut bytes)?,
                is_per_patch: is_per_patch != 0,
                is_float: is_float != 0,
            });
        }
        Some(interface)
    }

    pub(crate) fn put(&self, program: &mut Program) {
        let words = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect();
        let mut parts: Vec<Vec<u8>> = vec![
            words(&[
                self.vertex_words,
                self.attribute_words,
                self.points,
                self.first_word,
            ]),
            [self.flat, self.linear, self.float_attributes]
                .map(u128::to_le_bytes)
                .concat(),
            words(&[self.is_opengl.into(), self.modes.len() as u32]),
        ];
        parts.extend(self.modes.iter().map(|&mode| words(&[mode as u32])));
        for it in self.outputs.iter().flatten() {
            // The reader has cut each name to what a byte can count.
            let head = [
                it.is_per_patch.into(),
                it.is_float.into(),
                it.name.len() as u8,
            ];
            let place = words(&[it.channel, it.word, it.words]);
            parts.extend([head.into(), it.name.clone().into(), place]);
        }
        program.skipped_sections.insert(TAG, parts.concat());
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn word(bytes: &mut &[u8]) -> Option<u32> {
    take(bytes).map(u32::from_le_bytes)
}
