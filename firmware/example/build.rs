fn main() {
    mugo_build::compile("src/ripples.wgsl");
}
