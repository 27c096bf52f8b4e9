//! The one program that tests, checks and benchmarks start. Each further one would link the whole
//! product again.

mod benchmarks;
mod fixture;
mod mocks;
mod parser;
mod words;
mod writing;

const USAGE: &str =
    "usage: testkit mocks | fixture FOLDER | write FORMAT FILE... | words CODE... | bench NAME";

fn main() {
    moratus_schema::serve_if_asked();
    moratus_extract::list::serve_if_asked();
    moratus_images::serve_if_asked();
    moratus_calculate::serve_if_asked();
    moratus_document::serve_if_asked();
    let mut arguments = std::env::args().skip(1);
    match arguments.next().as_deref() {
        Some(moratus_extract::parser::ARGUMENT) => parser::serve(),
        Some("mocks") => mocks::serve(),
        Some("fixture") => fixture::write(arguments.next().expect(USAGE).into()),
        Some("write") => writing::write_files(arguments),
        Some("words") => words::print(arguments),
        Some("bench") => benchmarks::run(&arguments.next().expect(USAGE)),
        _ => panic!("{USAGE}"),
    }
}
