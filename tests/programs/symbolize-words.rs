// Counts words, for the variety of the inlined code in iterators and collections.
use std::collections::{BTreeMap, HashMap};
use std::io::Read;

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word).or_default() += 1;
    }
    let mut by_count: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for (word, count) in counts {
        by_count.entry(count).or_default().push(word.to_lowercase());
    }
    for (count, words) in by_count.iter_mut().rev() {
        words.sort();
        println!("{count}\t{}", words.join(" "));
    }
}
