//! Reads the nodes of a graph, each by itself.

use super::compile::Compiler;
use super::links::Link;
use super::part::{Part, Sampling};
use super::records::{Flow, Output};
use super::{draw, unknown};
use crate::lights::table::{Table, Value};
use crate::{Error, limit};
use mugo_isa::{Filter, Header, Stage, Wrap};
use mugo_pipeline::internal::format::{Extent, Launch, limits};

/// Shadertoy's tabs, in the order that it runs them.
const TABS: [&str; 5] = ["A", "B", "C", "D", "Image"];
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

const OF_ALL: &[&str] = &["bind", "uniforms"];
const OF_PIXELS: &[&str] = &["shader", "target", "repeat"];
const OF_DISPATCHES: &[&str] = &["shader", "groups", "covers", "repeat", "launch", "outputs"];
const OF_QUEUES: &[&str] = &["input", "record", "start", "queue"];
const OF_LAUNCHES: &[&str] = &["shader", "launch", "outputs", "depth"];
const LAUNCHES: [(&str, Launch); 3] = [
    ("thread", Launch::THREAD),
    ("coalescing", Launch::COALESCING),
    ("broadcasting", Launch::BROADCASTING),
];

pub(super) struct Node<'a> {
    pub name: String,
    pub table: Table<'a>,
    pub launch: Launch,
    pub parts: Vec<Part>,
    /// What a drawing adds. Its parts have been taken.
    pub drawing: Option<draw::Drawing>,
    pub wires: Vec<Wire<'a>>,
    /// For a tab of Shadertoy's, its position among those.
    pub tab: Option<usize>,
    /// The times that a pass runs in each frame.
    pub repeats: u16,

    // What `links` finds.
    /// For each part, a link for each of its bindings.
    pub links: Vec<Vec<Link>>,
    /// Likewise the buffers that a drawing reads by itself.
    pub buffers: Vec<Link>,
    /// The resource that it draws in, or whose texels a dispatch covers.
    pub canvas: Option<usize>,
    /// The threads that a dispatch covers, or the most groups of a broadcast; and the groups in z.
    pub extent: (Extent, u16),

    // What `records` finds.
    pub outputs: Vec<Output<'a>>,
    pub flow: Flow,
}

/// What the file says that a binding stands for.
pub(super) struct Wire<'a> {
    /// Its key is the binding's name.
    pub at: Value<'a>,
    pub resource: String,
    /// Whether it is to hold what the last frame left.
    pub is_last: bool,
    pub sampling: Sampling,
}

impl<'a> Node<'a> {
    pub fn new(name: &str, table: &Table<'a>, launch: Launch, parts: Vec<Part>) -> Self {
        Self {
            name: name.into(),
            table: table.clone(),
            launch,
            parts,
            drawing: None,
            wires: Vec::new(),
            tab: None,
            repeats: 1,
            links: Vec::new(),
            buffers: Vec::new(),
            canvas: None,
            extent: (Extent::fixed(1, 1), 1),
            outputs: Vec::new(),
            flow: Flow::default(),
        }
    }

    /// That of its first program.
    pub fn header(&self) -> Header {
        *self.parts[0].shader.program().header()
    }

    pub fn has_queue(&self) -> bool {
        !matches!(self.launch, Launch::PIXELS | Launch::DISPATCH)
    }

    pub fn draws(&self) -> bool {
        matches!(self.launch, Launch::PIXELS | Launch::DRAWING)
    }

    /// Whether it is sure to write every pixel. A listing may branch round its export.
    pub fn fills_its_target(&self) -> bool {
        self.launch == Launch::PIXELS && self.parts[0].source.is_some() && !self.parts[0].discards()
    }

    /// The name of the binding at which it reads its records.
    pub fn input(&self) -> Result<&'a str, Error> {
        Ok(self
            .table
            .read("input", |it| it.string())?
            .unwrap_or("records"))
    }
}

/// Shadertoy's tabs in their order, and then the other nodes in the file's.
pub(super) fn read<'a>(root: &Table<'a>, compiler: &mut Compiler) -> Result<Vec<Node<'a>>, Error> {
    let (tabs, others) = (tabs(root)?, root.section("node")?.values());
    let count = tabs.len() + others.len();
    if count == 0 {
        let help = "add a line `[node.NAME]`, with `shader = \"FILE\"` under it";
        return Err(root.error("the graph has no nodes", help));
    }
    // One more may be added, to show an image.
    limit::check("nodes in a graph", count as u64, limits::NODES as u64 - 1)?;

    let mut nodes = Vec::new();
    for (position, value) in tabs {
        nodes.push(tab(position, &value.table()?, compiler)?);
    }
    let fed = fed(&others)?;
    for value in &others {
        let name = value.key();
        nodes.push(node(name, &value.table()?, fed.contains(&name), compiler)?);
    }
    check_names(&nodes)?;
    Ok(nodes)
}

/// The tables of Shadertoy's tabs, each with its position among [`TABS`], and in that order.
fn tabs<'a>(root: &Table<'a>) -> Result<Vec<(usize, Value<'a>)>, Error> {
    let mut tabs = Vec::new();
    for value in root.section("shadertoy")?.values() {
        if value.key().eq_ignore_ascii_case("common") {
            let help = "write `common = \"FILE\"` above the first table";
            return Err(value.error("Common is no pass, so it has no table", help));
        }
        let unknown = || unknown("tab", value.key(), &value, TABS.into_iter());
        tabs.push((tab_called(value.key()).ok_or_else(unknown)?, value));
    }
    tabs.sort_by_key(|&(position, _)| position);
    Ok(tabs)
}

/// The names of those nodes that are sent records.
fn fed<'a>(nodes: &[Value<'a>]) -> Result<Vec<&'a str>, Error> {
    let mut fed = Vec::new();
    for node in nodes {
        for output in Output::all_of(&node.table()?)? {
            if nodes.iter().all(|node| node.key() != output.node_name) {
                let known = nodes.iter().map(Value::key);
                return Err(unknown("node", output.node_name, &output.at, known));
            }
            fed.push(output.node_name);
        }
    }
    Ok(fed)
}

fn check_names(nodes: &[Node]) -> Result<(), Error> {
    for (index, Node { name, table, .. }) in nodes.iter().enumerate() {
        if name.is_empty() || name.len() > limits::NAME_BYTES || name.contains(char::is_control) {
            let help = format!("a name has 1 to {} bytes", limits::NAME_BYTES);
            return Err(table.error(&format!("`{name}` cannot be the name of a node"), &help));
        } else if nodes[..index].iter().any(|other| other.name == *name) {
            return Err(table.error(&format!("two nodes are called `{name}`"), ""));
        }
    }
    Ok(())
}

/// `A`, `a`, `BufferA` and `Buffer A` are the same tab.
fn tab_called(name: &str) -> Option<usize> {
    let name = name.to_ascii_lowercase().replace([' ', '_', '-'], "");
    let name = name.strip_prefix("buffer").unwrap_or(&name);
    TABS.iter().position(|tab| tab.eq_ignore_ascii_case(name))
}

fn tab<'a>(position: usize, table: &Table<'a>, compiler: &mut Compiler) -> Result<Node<'a>, Error> {
    table.only(&[&["shader", "uniforms"], &CHANNELS])?;
    let shader = table.need("shader", "\"image.glsl\"")?;
    let part = compiler.part(&shader, |_| {})?;
    let mut node = Node::new(TABS[position], table, Launch::PIXELS, vec![part]);
    if node.header().stage != Stage::Pixel {
        return Err(shader.error(
            "a tab is a pixel shader",
            "put a compute shader under `[node.NAME]`",
        ));
    }
    node.tab = Some(position);
    for value in CHANNELS.iter().filter_map(|channel| table.get(channel)) {
        let mut wire = wire(value)?;
        if let Some(source) = tab_called(&wire.resource).filter(|&it| it + 1 < TABS.len()) {
            (wire.resource, wire.is_last) =
                (TABS[source].into(), wire.is_last || source > position);
            wire.sampling.wrap.get_or_insert(Wrap::Clamp);
        }
        node.wires.push(wire);
    }
    Ok(node)
}

fn node<'a>(
    name: &str,
    table: &Table<'a>,
    is_fed: bool,
    compiler: &mut Compiler,
) -> Result<Node<'a>, Error> {
    let mut node = if draw::is_drawing(table) {
        table.only(&[draw::KEYS, &["target"], OF_ALL, OF_QUEUES])?;
        let mut drawing = draw::build(table, compiler)?;
        let parts = std::mem::take(&mut drawing.parts);
        Node {
            drawing: Some(drawing),
            ..Node::new(name, table, Launch::DRAWING, parts)
        }
    } else {
        // A misspelt key is likelier than a missing one.
        table.only(&[
            OF_PIXELS,
            &OF_DISPATCHES[1..3],
            &OF_LAUNCHES[1..],
            &["gather", "grid"],
            OF_QUEUES,
            OF_ALL,
            draw::KEYS,
        ])?;
        let part = compiler.part(&table.need("shader", "\"fire.glsl\"")?, |_| {})?;
        let launch = launch(name, table, part.shader.program().header(), is_fed)?;
        Node::new(name, table, launch, vec![part])
    };
    table.set("repeat", &mut node.repeats, |it| it.whole(1..=1000))?;
    node.wires = table
        .section("bind")?
        .values()
        .into_iter()
        .map(wire)
        .collect::<Result<_, _>>()?;
    node.outputs = Output::all_of(table)?;
    Ok(node)
}

/// How a node with one shader is launched. Refuses the keys that have no meaning for that.
fn launch(name: &str, table: &Table, header: &Header, is_fed: bool) -> Result<Launch, Error> {
    let has = |key: &&str| table.get(key).is_some();
    let has_queue = is_fed || OF_LAUNCHES[1..].iter().chain(OF_QUEUES).any(has);
    let is_one_thread = header.group == [1; 3];
    let launch = match table.read("launch", |it| it.choice(&LAUNCHES))? {
        _ if header.stage == Stage::Pixel && has_queue => {
            let message =
                format!("`{name}` is a pixel shader, so it can neither take records nor emit them");
            return Err(table.error_at(
                "shader",
                &message,
                "make it a compute shader, or the `pixel` of a drawing",
            ));
        }
        _ if header.stage == Stage::Pixel => Launch::PIXELS,
        Some(Launch::THREAD) if !is_one_thread => {
            let message =
                format!("`{name}` has a thread for each record, so its groups must be of one");
            let help = "write `@workgroup_size(1)`, `local_size_x = 1` or `.group 1`; such groups share a wave";
            return Err(table.error_at("launch", &message, help));
        }
        Some(launch) => launch,
        None if !has_queue => Launch::DISPATCH,
        None if has(&"gather") => Launch::COALESCING,
        None if is_one_thread && !has(&"groups") => Launch::THREAD,
        None => Launch::BROADCASTING,
    };
    table.only(&match launch {
        Launch::PIXELS => vec![OF_PIXELS, OF_ALL],
        Launch::DISPATCH => vec![OF_DISPATCHES, OF_ALL],
        Launch::THREAD => vec![OF_LAUNCHES, OF_QUEUES, OF_ALL],
        Launch::COALESCING => vec![OF_LAUNCHES, &["gather"], OF_QUEUES, OF_ALL],
        _ => vec![OF_LAUNCHES, &["groups", "grid"], OF_QUEUES, OF_ALL],
    })?;
    Ok(launch)
}

/// `"name"`, or `{ from, last, filter, wrap }`.
fn wire(at: Value) -> Result<Wire, Error> {
    const FILTERS: [(&str, Filter); 2] = [("linear", Filter::Linear), ("nearest", Filter::Nearest)];
    const WRAPS: [(&str, Wrap); 3] = [
        ("clamp", Wrap::Clamp),
        ("repeat", Wrap::Repeat),
        ("mirror", Wrap::Mirror),
    ];
    if !at.is_table() {
        let resource = at.string()?.into();
        return Ok(Wire {
            at,
            resource,
            is_last: false,
            sampling: Sampling::default(),
        });
    }
    let table = at.table()?;
    table.only(&[&["from", "last", "filter", "wrap"]])?;
    Ok(Wire {
        resource: table
            .read("from", |it| it.string())?
            .unwrap_or(at.key())
            .into(),
        is_last: table.read("last", |it| it.flag())?.unwrap_or(false),
        sampling: Sampling {
            filter: table.read("filter", |it| it.choice(&FILTERS))?,
            wrap: table.read("wrap", |it| it.choice(&WRAPS))?,
        },
        at,
    })
}
