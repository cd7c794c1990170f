//! Holds the manual to the files and the tests that there are.

use std::fs;
use std::path::{Path, PathBuf};

const PAGE: &str = include_str!("../../docs/testing.md");

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()))
}

/// Those under `docs/`.
fn pages() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(in_repository("docs")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|end| end == "md"))
}

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    read(page).split("```").step_by(2).collect()
}

/// What follows `#` in a link to each heading.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |line: &str| {
        let title = line.trim_start_matches('#').trim().to_lowercase();
        let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
        title.replace(is_dropped, "").replace(' ', "-")
    };
    let text = prose(page);
    let headings = text.lines().filter(|line| line.starts_with('#'));
    headings.map(anchor).collect()
}

/// Each link of the form ``[`name`](file.rs)``.
fn named_tests(text: &str) -> Vec<(&str, &str)> {
    let links = text.split("[`").skip(1).filter_map(|rest| {
        let (name, rest) = rest.split_once("`](")?;
        Some((name, rest.split_once(')')?.0))
    });
    links.filter(|(_, file)| file.ends_with(".rs")).collect()
}

/// Whether a source has a test of this name that is not left to the long run.
fn runs_in_ci(source: &str, name: &str) -> bool {
    source
        .split_once(&format!("fn {name}("))
        .is_some_and(|(before, _)| {
            let above = before.trim_end().lines().rev().map(str::trim);
            let attributes: Vec<_> = above.take_while(|line| line.starts_with("#[")).collect();
            attributes.contains(&"#[test]") && !attributes.iter().any(|it| it.contains("ignore"))
        })
}

#[test]
fn every_test_that_the_page_names_runs_in_ci() {
    let docs = in_repository("docs");
    let mut missing = named_tests(PAGE);
    missing.retain(|(name, file)| {
        !fs::read_to_string(docs.join(file)).is_ok_and(|source| runs_in_ci(&source, name))
    });
    assert!(missing.is_empty(), "no such tests: {missing:#?}");
}

#[test]
fn each_of_the_ten_faults_names_a_test() {
    for fault in 1..=10 {
        let start = format!("| {fault} |");
        let row = PAGE.lines().find(|line| line.starts_with(&start));
        assert_ne!(named_tests(row.unwrap_or_default()), [], "fault {fault}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages().chain([in_repository("README.md")]) {
        let text = prose(&page);
        let outside_code: String = text.split('`').step_by(2).collect();
        let links = outside_code.split("](").skip(1);
        let links = links.filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let has_heading = || anchor.is_empty() || anchors(&target).contains(&anchor.into());
            if !(target.exists() && has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read(&in_repository("README.md"));
    let (_, index) = readme.split_once("## Manual").unwrap();
    for page in pages() {
        let link = format!("(docs/{})", page.file_name().unwrap().display());
        assert!(index.contains(&link), "the README's index lacks {link}");
    }
}

#[test]
fn the_page_on_embedding_shows_the_examples_own_files() {
    let page = read(&in_repository("docs/embedding.md"));
    for file in ["Cargo.toml", "build.rs", "src/ripples.wgsl", "src/main.rs"] {
        let (_, rest) = page.split_once(&format!("\n`{file}`")).unwrap();
        let block = rest.split("```").nth(1).unwrap();
        let (_, shown) = block.split_once('\n').unwrap();
        let real = read(&in_repository("firmware/example").join(file));
        assert!(real.contains(shown), "the page's {file} is stale");
    }
}
