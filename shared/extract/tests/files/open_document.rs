use crate::{archive, lines};

pub fn file(kind: &str, body: &str) -> Vec<u8> {
    let styles = "<style name='up' family='text'><text-properties text-position='super 58%'/></style>
        <style name='off' family='table'><table-properties display='false'/></style>
        <list-style name='n'><list-level-style-number level='1' num-format='1' num-suffix='.' start-value='4'/></list-style>";
    let content = format!(
        "<document-content><automatic-styles>{styles}</automatic-styles><body><{kind}>{body}</{kind}></body></document-content>"
    );
    archive(&[("content.xml", &content)])
}

#[test]
fn a_text_has_its_notes_and_numbers_and_not_what_was_deleted() {
    let body = "<tracked-changes><deletion><p>100</p></deletion></tracked-changes><h outline-level='2'>Aim</h>
        <p>10<span style-name='up'>6</span><note><note-citation>1</note-citation><note-body><p>About</p></note-body></note></p>
        <list style-name='n'><list-item><p>a</p></list-item></list>
        <p>So<annotation><creator>Ada</creator><date>2024</date><p>Why?</p></annotation></p>
        <list style-name='n' continue-numbering='true'><list-item><p>b</p></list-item></list>";
    assert_eq!(
        lines(file("text", body)),
        [
            "## Aim",
            "10^6[note 1]",
            "4. a",
            "So[comment 1]",
            "5. b",
            "[note 1] About",
            "[comment 1] by Ada: Why?"
        ]
    );
}

#[test]
fn a_spreadsheet_gives_stored_values_and_passes_over_empty_repeats() {
    let body = "<table name='A' style-name='off'><table-row>
        <table-cell value-type='float' value='1234.5678' number-columns-repeated='2'><p>1.235</p></table-cell>
        <table-cell value-type='percentage' value='0.185'><p>19%</p></table-cell>
        <table-cell value-type='date' date-value='2024-02-01'><p>1.2.24</p></table-cell>
        <table-cell value-type='float' value='0' formula='of:=1/0'><p>#DIV/0!</p></table-cell>
        <table-cell formula='of:=2*3'/></table-row>
        <table-row number-rows-repeated='1048575'><table-cell number-columns-repeated='16384'/></table-row></table>";
    let lines = lines(file("spreadsheet", body));
    assert_eq!(lines[0], "## A (hidden)");
    assert_eq!(
        lines[3..],
        ["| 1234.5678 | 1234.5678 | 18.5% | 2024-02-01 | #DIV/0! | [not calculated: =2*3] |"]
    );
}
