use crate::lines;

#[test]
fn text_is_read_in_its_fonts_code_page_with_changes_accepted() {
    let file = r#"{\rtf1\ansi\ansicpg1254{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset2 Symbol;}}
        {\stylesheet{\s1 heading 1;}}{\*\unknown {\title no}}{\header Draft\par}
\pard\s1 \'deile {\f1\'c4\'e0} \u351?\u-10179?\uc0\u-8704\par
\pard 10{\super 6} or {\deleted 100}{\revised 250}{\f2\'b1}1{\footnote See {\deleted 5}6.}{\*\atnauthor Ada}{\*\annotation Sure?}\par
{\listtext 19.\tab}{\field{\*\fldinst HYPERLINK "https://a.example/"}{\fldrslt Here}}{\pict\bin2 }{}\par}"#;
    assert_eq!(
        lines(file),
        [
            "# Şile Да ş😀",
            "10^6 or 250±1[note 1][comment 1]",
            "19. [Here](https://a.example/)",
            "Header: Draft",
            "[note 1] See 6.",
            "[comment 1] by Ada: Sure?"
        ]
    );
}

#[test]
fn a_cell_spans_the_columns_within_its_edges() {
    let file = r"{\rtf1\trowd\clvmgf\cellx1000\cellx3000\intbl Port\cell Tonnes\cell\row
\trowd\clvmrg\cellx1000\cellx2000\cellx3000\cell In\cell Out\cell\row
\trowd\cellx1000\cellx2000\cellx3000 Mersin\cell 1\par 2\cell 3\cell\row\pard End}";
    assert_eq!(
        lines(file),
        [
            "| Port | Tonnes | Tonnes |",
            "| --- | --- | --- |",
            "| **Port** | **In** | **Out** |",
            "| Mersin | 1; 2 | 3 |",
            "End"
        ]
    );
}
