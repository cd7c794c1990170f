//! The images and buffers that join a graph's nodes.

use crate::lights::table::{Table, Value};
use crate::{Error, Picture, files, limit};
use mugo_isa::{BindingKind, Format, limits};
use mugo_pipeline::internal::format::{Extent, Region, limits::REGIONS};

/// What nodes call the graph's own picture.
pub(super) const PICTURE: &str = "picture";
/// A `scale` is kept in these parts, which have a half, a third and so on exactly.
const SCALE_PARTS: u16 = 5040;
const FORMATS: [(&str, Format); 3] = [
    ("rgba8", Format::Rgba8),
    ("r32", Format::R32),
    ("rgba32", Format::Rgba32),
];

pub(super) struct Resource {
    pub name: String,
    pub is_image: bool,
    /// Whether it goes on from frame to frame, and does not start each as zeros.
    pub keeps: bool,
    /// Whether its format is still to be taken from the first node that writes it.
    pub is_formless: bool,
    /// The node that fills its second copy from the first, in the place of a clear.
    pub restorer: Option<usize>,
    pub home: Home,
}

pub(super) enum Home {
    Arena(Region),
    /// In the file: its words, and its size if they are texels.
    Data(Vec<u32>, [u16; 2]),
    /// Bound by whoever runs the graph, under this number.
    Outside(BindingKind, u16),
    /// One band at a time, in memory of the caller's.
    Picture,
}

impl Resource {
    pub fn new(name: &str, is_image: bool, home: Home) -> Self {
        Self {
            name: name.into(),
            is_image,
            keeps: matches!(home, Home::Outside(..)),
            is_formless: false,
            restorer: None,
            home,
        }
    }

    /// An image of the picture's size.
    pub fn image(name: &str) -> Self {
        let region = texels(Extent::PICTURE, Format::Rgba32);
        Self {
            is_formless: true,
            ..Self::new(name, true, Home::Arena(region))
        }
    }

    /// Gives an image the format of its first writer, unless the file has given it one.
    pub fn form(&mut self, format: Format) {
        if let Home::Arena(region) = &mut self.home
            && std::mem::take(&mut self.is_formless)
        {
            *region = texels(region.extent, format);
        }
    }

    /// Its sides, unless they are not known until it runs.
    pub fn extent(&self) -> Option<Extent> {
        match self.home {
            Home::Arena(region) => Some(region.extent),
            Home::Data(_, [width, height]) => Some(Extent::fixed(width, height)),
            Home::Picture => Some(Extent::PICTURE),
            Home::Outside(..) => None,
        }
    }
}

fn texels(extent: Extent, format: Format) -> Region {
    Region {
        extent,
        words: format.words() as u32,
        format: format as u8,
        ..Region::default()
    }
}

/// A buffer of a fixed size.
pub(super) fn words(words: u32) -> Region {
    Region {
        extent: Extent::fixed(1, 1),
        words,
        ..Region::default()
    }
}

/// Those that have a table of their own.
pub(super) fn declared(root: &Table) -> Result<Vec<Resource>, Error> {
    let (images, buffers) = (
        root.section("image")?.values(),
        root.section("buffer")?.values(),
    );
    let count = (images.len() + buffers.len()) as u64;
    limit::check("images and buffers in a graph", count, REGIONS as u64)?;

    let (mut all, mut data_bytes) = (Vec::<Resource>::new(), 0);
    for (position, value) in images.iter().chain(&buffers).enumerate() {
        let (name, table, is_image) = (value.key(), value.table()?, position < images.len());
        if name == PICTURE || all.iter().any(|other| other.name == name) {
            let help = "images and buffers share their names, and `picture` is the graph's own";
            return Err(table.error(&format!("the name `{name}` is taken"), help));
        }
        let home = if is_image {
            image(&table)?
        } else {
            buffer(&table)?
        };
        if let Home::Data(words, _) = &home {
            data_bytes += 4 * words.len();
            check_data(&table, data_bytes)?;
        }
        let mut resource = Resource::new(name, is_image, home);
        table.set("keep", &mut resource.keeps, |it| it.flag())?;
        resource.is_formless = is_image && table.get("format").is_none();
        all.push(resource);
    }
    Ok(all)
}

/// The data is part of the program file. It is refused as it is read, since many tables may name
/// one large file.
fn check_data(table: &Table, bytes: usize) -> Result<(), Error> {
    let limit = limits::FILE_BYTES;
    if bytes <= limit {
        return Ok(());
    }
    let message =
        format!("this brings the graph's data to {bytes} bytes, and the limit is {limit}");
    let help = "leave out `file`, and bind it with --texture or --buffer";
    Err(table.error_at("file", &message, help))
}

fn image(table: &Table) -> Result<Home, Error> {
    if let Some(file) = table.get("file") {
        table.only(&[&["file"]])?;
        let picture = Picture::open(&file.path()?).map_err(at(&file))?;
        let size = [picture.width(), picture.height()].map(|side| side as u16);
        check_data(table, 4 * usize::from(size[0]) * usize::from(size[1]))?;
        return Ok(Home::Data(picture.to_texels(Format::Rgba8), size));
    }
    table.only(&[&["size", "scale", "format", "keep", "file"]])?;
    let format = table.read("format", |it| it.choice(&FORMATS))?;
    Ok(Home::Arena(texels(
        extent(table)?,
        format.unwrap_or(Format::Rgba32),
    )))
}

fn buffer(table: &Table) -> Result<Home, Error> {
    const KINDS: [&str; 5] = ["bytes", "bytes_per_pixel", "floats", "integers", "file"];
    let Some(value) = KINDS.iter().find_map(|key| table.get(key)) else {
        table.only(&[&KINDS])?;
        return Ok(Home::Outside(BindingKind::Buffer { writable: false }, 0));
    };
    let more: &[_] = match value.key() {
        "bytes" => &["keep"],
        "bytes_per_pixel" => &["keep", "size", "scale"],
        _ => &[],
    };
    table.only(&[&[value.key()], more])?;
    let bytes = || value.whole(1..=limit::MEMORY_BYTES as u32);
    let data = |read: fn(&Value) -> Result<u32, Error>| {
        // Rows of numbers read more easily than one long list.
        let numbers = value.list().into_iter().flat_map(|row| row.list());
        Ok(Home::Data(
            numbers.map(|it| read(&it)).collect::<Result<_, _>>()?,
            [0; 2],
        ))
    };
    match value.key() {
        "bytes" => Ok(Home::Arena(words(bytes()?.div_ceil(4)))),
        "bytes_per_pixel" => Ok(Home::Arena(Region {
            extent: extent(table)?,
            ..words(bytes()?.div_ceil(4))
        })),
        "floats" => {
            data(|it| Ok((it.as_number().ok_or_else(|| it.is_not("numbers"))? as f32).to_bits()))
        }
        "integers" => data(|it| Ok(it.whole(i64::from(i32::MIN)..=u32::MAX.into())? as u32)),
        _ => {
            let bytes = files::read(&value.path()?, "a graph's data", limits::FILE_BYTES as u64);
            let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &it| word << 8 | u32::from(it));
            Ok(Home::Data(
                bytes.map_err(at(&value))?.chunks(4).map(word).collect(),
                [0; 2],
            ))
        }
    }
}

/// What `size` or `scale` says. With neither, it is the picture's.
fn extent(table: &Table) -> Result<Extent, Error> {
    match (table.get("size"), table.get("scale")) {
        (Some(_), Some(scale)) => Err(scale.error("`size` is given too", "keep one of the two")),
        (Some(size), None) => sides(&size).map(|[width, height]| Extent::fixed(width, height)),
        (None, Some(scale)) => {
            let parts = (scale.number(0.001..=8.0)? * f64::from(SCALE_PARTS)).round() as u16;
            Ok(match parts {
                SCALE_PARTS => Extent::PICTURE,
                _ => Extent {
                    sides: [parts; 2],
                    divisor: SCALE_PARTS,
                },
            })
        }
        (None, None) => Ok(Extent::PICTURE),
    }
}

pub(super) fn sides(value: &Value) -> Result<[u16; 2], Error> {
    value.array("[64, 32]", |it| it.whole(1..=limits::IMAGE_SIDE as u16))
}

/// Shows the error of a file that cannot be read where the graph names it.
pub(super) fn at(value: &Value) -> impl FnOnce(Error) -> Error {
    move |error| match error {
        Error::Read { .. } => {
            value.error(&error.to_string(), "a path starts from the graph's folder")
        }
        other => other,
    }
}
