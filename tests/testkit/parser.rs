//! The parser process of deployments inside a test. At a few paths it fails as a parser might.

use std::hint::black_box;

use moratus_extract::parser;

pub fn serve() -> ! {
    parser::serve(|page| {
        match page.url.path() {
            "/parser/hangs" => std::thread::sleep(std::time::Duration::MAX),
            "/parser/overflows" => drop(black_box(recurse(0))),
            "/parser/hoards" => drop(black_box(Vec::from_iter(
                (0..300).map(|_| vec![1u8; 1 << 20]),
            ))),
            "/parser/panics" => panic!("a planned panic"),
            _ => {}
        }
        page.parse()
    })
}

fn recurse(depth: u64) -> Box<u64> {
    if black_box(depth) == u64::MAX {
        Box::new(0)
    } else {
        Box::new(*recurse(depth + 1) + 1)
    }
}
