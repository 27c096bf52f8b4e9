//! Equations in Word's own markup, which its editor opens.

use moratus_markdown::math::{Atom, Equation, Math};
use moratus_writer_ooxml::Xml;

use crate::story::Story;

const NAMESPACE: [(&str, &str); 1] = [(
    "xmlns:m",
    "http://schemas.openxmlformats.org/officeDocument/2006/math",
)];
/// It bounds how deep sums within sums nest.
const MAX_TERM: usize = 24;

impl Story<'_> {
    pub fn displayed_equation(&mut self, equation: &Equation) {
        self.xml.open("m:oMathPara", &NAMESPACE);
        part(&mut self.xml, "m:oMath", Some(&equation.math));
        self.xml.close("m:oMathPara");
    }

    pub fn equation(&mut self, equation: &Equation) {
        self.xml.open("m:oMath", &NAMESPACE);
        write(&mut self.xml, &equation.math);
        self.xml.close("m:oMath");
    }
}

fn nest(xml: &mut Xml, name: &'static str, content: impl FnOnce(&mut Xml)) {
    xml.open(name, &[]);
    content(xml);
    xml.close(name);
}

fn part(xml: &mut Xml, name: &'static str, math: Option<&Math>) {
    nest(xml, name, |xml| {
        math.into_iter().for_each(|it| write(xml, it))
    });
}

fn value(xml: &mut Xml, name: &'static str, value: &str) {
    xml.empty(name, &[("m:val", value)]);
}

fn write(xml: &mut Xml, math: &Math) {
    match math {
        Math::Row(all) => row(xml, all),
        Math::Atom(atom, text) => nest(xml, "m:r", |xml| {
            // LibreOffice reads any other run as a formula of its own.
            if *atom == Atom::Word || (*atom == Atom::Mark && text != ",") {
                xml.markup("<m:rPr><m:nor/></m:rPr>");
            }
            xml.markup(
                r#"<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>"#,
            );
            xml.text("m:t", &[("xml:space", "preserve")], text);
        }),
        Math::Fraction(above, below) => nest(xml, "m:f", |xml| {
            part(xml, "m:num", Some(above));
            part(xml, "m:den", Some(below));
        }),
        Math::Root { radicand, index } => nest(xml, "m:rad", |xml| {
            if index.is_none() {
                nest(xml, "m:radPr", |xml| value(xml, "m:degHide", "1"));
            }
            part(xml, "m:deg", index.as_deref());
            part(xml, "m:e", Some(radicand));
        }),
        Math::Scripts {
            base,
            below: Some(below),
            above: None,
        } if base.takes_limits() => nest(xml, "m:limLow", |xml| {
            part(xml, "m:e", Some(base));
            part(xml, "m:lim", Some(below));
        }),
        Math::Scripts { base, below, above } => {
            let name = ["m:sSub", "m:sSup", "m:sSubSup"]
                [usize::from(above.is_some()) << usize::from(below.is_some())];
            nest(xml, name, |xml| {
                part(xml, "m:e", Some(base));
                below.iter().for_each(|it| part(xml, "m:sub", Some(it)));
                above.iter().for_each(|it| part(xml, "m:sup", Some(it)));
            });
        }
        Math::Accent(base, accent) => nest(xml, "m:acc", |xml| {
            nest(xml, "m:accPr", |xml| {
                value(xml, "m:chr", &accent.to_string())
            });
            part(xml, "m:e", Some(base));
        }),
        Math::Fenced { open, body, close } => nest(xml, "m:d", |xml| {
            nest(xml, "m:dPr", |xml| {
                value(xml, "m:begChr", &String::from_iter(open));
                value(xml, "m:endChr", &String::from_iter(close));
            });
            part(xml, "m:e", Some(body));
        }),
        Math::Grid {
            rows,
            is_aligned: true,
        } => nest(xml, "m:eqArr", |xml| {
            rows.iter().for_each(|cells| {
                nest(xml, "m:e", |xml| cells.iter().for_each(|it| write(xml, it)))
            });
        }),
        Math::Grid { rows, .. } => nest(xml, "m:m", |xml| {
            rows.iter().for_each(|cells| {
                nest(xml, "m:mr", |xml| {
                    cells.iter().for_each(|it| part(xml, "m:e", Some(it)))
                })
            });
        }),
    }
}

/// A sum or an integral holds what follows it, up to the next sign that parts terms.
fn row(xml: &mut Xml, mut all: &[Math]) {
    while let [first, rest @ ..] = all {
        let (base, below, above) = match first {
            Math::Scripts { base, below, above } => (&**base, below.as_deref(), above.as_deref()),
            other => (other, None, None),
        };
        let ends = |it: &Math| matches!(it, Math::Atom(Atom::Operator, sign) if !"×⋅·∗/".contains(sign.as_str()));
        let (term, after) = rest.split_at(
            rest.iter()
                .take(MAX_TERM)
                .position(ends)
                .unwrap_or(rest.len().min(MAX_TERM)),
        );
        let (Math::Atom(Atom::Large, sign), false) = (base, term.is_empty()) else {
            write(xml, first);
            all = rest;
            continue;
        };
        nest(xml, "m:nary", |xml| {
            nest(xml, "m:naryPr", |xml| {
                value(xml, "m:chr", sign);
                value(
                    xml,
                    "m:limLoc",
                    if base.takes_limits() {
                        "undOvr"
                    } else {
                        "subSup"
                    },
                );
                for (name, _) in [("m:subHide", below), ("m:supHide", above)]
                    .into_iter()
                    .filter(|it| it.1.is_none())
                {
                    value(xml, name, "1");
                }
            });
            part(xml, "m:sub", below);
            part(xml, "m:sup", above);
            nest(xml, "m:e", |xml| row(xml, term));
        });
        all = after;
    }
}
