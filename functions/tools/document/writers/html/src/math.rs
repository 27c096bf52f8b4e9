//! An equation as MathML, which a browser sets with no script.

use moratus_markdown::math::{Atom, Equation, Math};

use crate::Page;

impl Page<'_> {
    pub(crate) fn equation(&mut self, equation: &Equation, display: &str) {
        self.element(
            "math",
            &format!(r#" display="{display}" dir="ltr""#),
            |page| page.math(&equation.math),
        );
    }

    fn math(&mut self, math: &Math) {
        let mut nest = |name, parts: &[Option<&Math>]| {
            self.element(name, "", |page| {
                parts.iter().flatten().for_each(|it| page.math(it))
            })
        };
        match math {
            Math::Row(all) => nest("mrow", &Vec::from_iter(all.iter().map(Some))),
            Math::Fraction(above, below) => nest("mfrac", &[Some(above), Some(below)]),
            Math::Root { radicand, index } => nest(
                if index.is_some() { "mroot" } else { "msqrt" },
                &[Some(radicand), index.as_deref()],
            ),
            Math::Scripts { base, below, above } => {
                let names = if base.takes_limits() {
                    ["munder", "mover", "munderover"]
                } else {
                    ["msub", "msup", "msubsup"]
                };
                nest(
                    names[usize::from(above.is_some()) << usize::from(below.is_some())],
                    &[Some(base), below.as_deref(), above.as_deref()],
                );
            }
            Math::Atom(atom, text) => {
                let (name, attributes) = match atom {
                    Atom::Variable => ("mi", ""),
                    Atom::Number => ("mn", ""),
                    Atom::Word => ("mtext", ""),
                    Atom::Mark => ("mo", r#" stretchy="false""#),
                    Atom::Operator | Atom::Large => ("mo", ""),
                };
                self.element(name, attributes, |page| {
                    page.text(&text.replace(' ', "\u{A0}"))
                });
            }
            Math::Accent(base, accent) => self.element("mover", r#" accent="true""#, |page| {
                page.math(base);
                page.sign(Some(*accent));
            }),
            Math::Fenced { open, body, close } => self.element("mrow", "", |page| {
                page.sign(*open);
                page.math(body);
                page.sign(*close);
            }),
            Math::Grid { rows, .. } => self.element("mtable", "", |page| {
                for row in rows {
                    page.element("mtr", "", |page| {
                        row.iter()
                            .for_each(|cell| page.element("mtd", "", |page| page.math(cell)))
                    });
                }
            }),
        }
    }

    fn sign(&mut self, sign: Option<char>) {
        if let Some(sign) = sign {
            self.element("mo", "", |page| page.text(&sign.to_string()));
        }
    }
}
