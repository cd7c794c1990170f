//! How threads form waves, and in what order those run.

use super::survey;
use crate::{Case, Launch};
use mugo_isa::Id;

/// Who a lane is.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs, reason = "the manual has the ids")]
pub struct Thread {
    pub local: [u32; 3],
    pub group: [u32; 3],
    pub global: [u32; 3],
    pub local_index: u32,
    pub wave: u32,
    /// What `R0` and `R1` start with, where they are live on entry.
    pub entry: [[u32; 4]; 2],
    pub off_edge: bool,
}

impl Thread {
    pub(crate) fn id(&self, id: Id, lane: usize, case: &Case) -> u32 {
        match id {
            Id::Local(axis) => self.local[axis as usize],
            Id::Group(axis) => self.group[axis as usize],
            Id::Global(axis) => self.global[axis as usize],
            Id::Extent(axis) => case.extent.unwrap_or(case.launch.extent())[axis as usize],
            Id::LocalIndex => self.local_index,
            Id::Lane => lane as u32,
            Id::Wave => self.wave,
            other => panic!("the model lacks {other:?}"),
        }
    }
}

/// A wave's lanes. Those that never start have no thread.
type Lanes = Vec<Option<Thread>>;

/// The waves in the order in which they run. A team is waves that meet at barriers.
pub(crate) fn teams(case: &Case) -> Box<dyn Iterator<Item = Vec<Lanes>> + '_> {
    let lanes = u32::from(case.program.header.lanes);
    let waves: Box<dyn Iterator<Item = Vec<Thread>>> = match &case.launch {
        Launch::Groups(groups) => return compute_teams(case, *groups),
        Launch::Grid(width, height) => Box::new(blocks(lanes, *width, *height)),
        Launch::Points(points) => Box::new(runs(lanes, points)),
    };
    let helpers = survey::has_derivatives(&case.program);
    let start = move |quad: &[Thread]| {
        let helped = helpers && quad.iter().any(|pixel| !pixel.off_edge);
        let start = |&pixel: &Thread| (!pixel.off_edge || helped).then_some(pixel);
        quad.iter().map(start).collect::<Lanes>()
    };
    let alone = move |wave: Vec<Thread>| vec![wave.chunks(4).flat_map(start).collect()];
    Box::new(waves.map(alone))
}

/// Every place in a box, x fastest.
fn places([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

fn compute_teams(case: &Case, groups: [u32; 3]) -> Box<dyn Iterator<Item = Vec<Lanes>>> {
    let lanes = usize::from(case.program.header.lanes);
    let size = case.program.header.group.map(u32::from);
    let threads_of = move |group: [u32; 3]| -> Lanes {
        let thread = |(index, local): (usize, [u32; 3])| Thread {
            local,
            group,
            global: [0, 1, 2].map(|axis| group[axis] * size[axis] + local[axis]),
            local_index: index as u32,
            wave: (index / lanes) as u32,
            entry: [local, group].map(|[x, y, z]| [x, y, z, 0]),
            off_edge: false,
        };
        places(size).enumerate().map(thread).map(Some).collect()
    };
    let mut groups = places(groups).map(threads_of);

    let groups_in_wave = lanes / size.iter().product::<u32>() as usize;
    if groups_in_wave >= 2 && survey::may_share_waves(&case.program) {
        Box::new(std::iter::from_fn(move || {
            let wave: Lanes = groups.by_ref().take(groups_in_wave).flatten().collect();
            (!wave.is_empty()).then(|| vec![wave])
        }))
    } else {
        let waves = move |group: Lanes| group.chunks(lanes).map(<[_]>::to_vec).collect();
        Box::new(groups.map(waves))
    }
}

fn pixel(x: u32, y: u32, coordinates: [f32; 3], off_edge: bool) -> Thread {
    let [a, b, c] = coordinates.map(f32::to_bits);
    Thread {
        global: [x, y, 0],
        entry: [[a, b, c, 0], [0; 4]],
        off_edge,
        ..Thread::default()
    }
}

fn blocks(lanes: u32, width: u32, height: u32) -> impl Iterator<Item = Vec<Thread>> {
    let (across, down) = match lanes {
        4 => (2, 2),
        8 => (4, 2),
        16 => (4, 4),
        32 => (8, 4),
        _ => (8, 8),
    };
    let even_bits = |n: u32| (n & 1) + (n >> 2 & 1) * 2 + (n >> 4 & 1) * 4;
    let block = move |[column, row, _]: [u32; 3]| {
        let lane = |n: u32| {
            let x = column * across + even_bits(n);
            let y = row * down + even_bits(n >> 1);
            let centre = [x as f32 + 0.5, y as f32 + 0.5, 0.0];
            pixel(x, y, centre, x >= width || y >= height)
        };
        (0..lanes).map(lane).collect()
    };
    let blocks = [width.div_ceil(across), height.div_ceil(down), 1];
    places(blocks).map(block)
}

fn runs(lanes: u32, points: &[[f32; 3]]) -> impl Iterator<Item = Vec<Thread>> {
    let lane = move |x: u32| match points.get(x as usize) {
        Some(&point) => pixel(x, 0, point, false),
        None => pixel(x, 0, [0.0; 3], true),
    };
    let starts = (0..points.len() as u32).step_by(lanes as usize);
    starts.map(move |x| (x..x + lanes).map(lane).collect())
}
