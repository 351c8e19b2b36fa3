// This program uses Rust's standard library: formatting, collections, files, threads and panics.
use std::collections::{BTreeMap, HashMap};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut counts = HashMap::new();
    for path in std::env::args().skip(1) {
        for word in std::fs::read_to_string(path)?.split_whitespace() {
            *counts.entry(word.to_lowercase()).or_insert(0.0) += word.parse::<f64>().unwrap_or(1.0);
        }
    }
    let sorted = std::thread::spawn(|| counts.into_iter().collect::<BTreeMap<_, _>>()).join().unwrap();
    println!("{sorted:#?} {:?}", std::process::Command::new("date").output()?);
    Ok(())
}
