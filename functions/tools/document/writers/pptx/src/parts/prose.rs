//! A shape of paragraphs: lists, quotes and code.

use moratus_markdown::model::Numerals;
use moratus_writer_ooxml::{Xml, emu};

use super::runs::Look;
use super::shapes::{Placeholder, Shapes};
use super::{hundredths, master};
use crate::geometry::{Area, BODY_SIZE, Layout, rounded};
use crate::layout::{Passage, Slide};
use crate::paragraph::{
    BULLET_HANG, LEVELS, Marker, Paragraph, TextStyle, Voice, level_scale, space_before,
};

const QUOTE_BAR: f64 = 3.0;

/// PowerPoint counts on through the paragraphs of a level that have one scheme and start.
#[derive(Clone, Copy)]
struct Count {
    numerals: Numerals,
    start: usize,
    next: usize,
    /// By a paragraph with no marker, after which PowerPoint starts anew and LibreOffice counts on.
    is_interrupted: bool,
}

impl Shapes<'_> {
    pub fn prose(
        &mut self,
        slide: &Slide,
        passages: &[Passage],
        placeholder: Option<Placeholder>,
        area: Area,
    ) {
        let voice = passages
            .first()
            .map_or(Voice::Plain, |first| first.paragraph.place.voice);
        let (name, fill) = match voice {
            Voice::Plain => ("Text", None),
            Voice::Quote => ("Quote", None),
            Voice::Code => ("Code", Some("bg2")),
        };
        if voice == Voice::Quote {
            self.bar(
                Area {
                    width: QUOTE_BAR,
                    ..area
                },
                "accent2",
            );
        }
        let is_inherited = placeholder.is_some() && slide.layout.bodies().contains(&area);
        self.open_text(name, placeholder, (!is_inherited).then_some(area), fill);
        if placeholder.is_some() {
            self.xml.markup("<a:bodyPr/><a:lstStyle/>");
        } else {
            // A text box inherits nothing from the master's body.
            self.body_properties(voice.margins(), "t");
            self.xml.open("a:lstStyle", &[]);
            let deepest = passages.iter().map(|one| one.paragraph.place.level).max();
            master::levels(&mut self.xml, deepest.unwrap_or(0) + 1);
            self.xml.close("a:lstStyle");
        }
        let mut counts = [None; LEVELS];
        for (index, Passage { paragraph, span }) in passages.iter().enumerate() {
            self.xml.open("a:p", &[]);
            let mut look = Look::default();
            if slide.layout != Layout::Cover {
                let marker = paragraph.marker.filter(|_| span.start == 0);
                let count = count(&mut counts, paragraph.place.level, marker);
                let space = (index > 0).then(|| paragraph.space_before(slide.size));
                properties(&mut self.xml, paragraph.place, space, marker, count);
                look = look_of(paragraph, slide.size);
                if let (Some(Marker::Number(numerals, number)), None) = (marker, count) {
                    self.typed_marker(&numerals.label(number), look);
                }
            }
            self.runs(&paragraph.text, span.clone(), look);
            self.close_paragraph(look);
        }
        self.close_text();
    }
}

fn look_of(paragraph: &Paragraph, base: f64) -> Look {
    let (size, is_quote) = (paragraph.size(base), paragraph.place.voice == Voice::Quote);
    Look {
        size: (size != rounded(BODY_SIZE * level_scale(paragraph.place.level))).then_some(size),
        bold: paragraph.is_heading,
        italic: is_quote,
        colour: (paragraph.is_heading || is_quote).then_some("tx2"),
        is_on_dark: false,
    }
}

/// `None` also for a number that goes back, which no count can be trusted to show.
fn count(
    counts: &mut [Option<Count>; LEVELS],
    level: usize,
    marker: Option<Marker>,
) -> Option<Count> {
    let count = match marker {
        Some(Marker::Number(numerals, number)) => {
            let running = counts[level].filter(|count| count.numerals == numerals);
            let continued = running.filter(|count| count.next == number && !count.is_interrupted);
            running
                .is_none_or(|count| count.next <= number)
                .then(|| Count {
                    numerals,
                    start: continued.map_or(number, |count| count.start),
                    next: number + 1,
                    is_interrupted: false,
                })
        }
        Some(Marker::Bullet | Marker::Task { .. }) => {
            counts[level..].fill(None);
            None
        }
        None => None,
    };
    if count.is_some() {
        counts[level..].fill(None);
        counts[level] = count;
    } else {
        for count in counts[level..].iter_mut().flatten() {
            count.is_interrupted = true;
        }
    }
    count
}

/// Says only what differs from the master's level. The first paragraph has no `space`.
fn properties(
    xml: &mut Xml,
    place: TextStyle,
    space: Option<f64>,
    marker: Option<Marker>,
    count: Option<Count>,
) {
    let hang = if marker.is_some() { place.hang } else { 0.0 };
    let (level, left, first) = (place.level.to_string(), emu(place.indent), emu(-hang));
    let attributes = [
        (place.indent != master::indent(place.level)).then_some(("marL", left.as_str())),
        (place.level > 0).then_some(("lvl", &level)),
        (hang != BULLET_HANG).then_some(("indent", &first)),
    ];
    xml.open("a:pPr", &Vec::from_iter(attributes.into_iter().flatten()));
    let inherited = space_before(place.level, BODY_SIZE * level_scale(place.level));
    if let Some(space) = space.filter(|space| *space != inherited) {
        xml.open("a:spcBef", &[]);
        xml.val("a:spcPts", hundredths(space));
        xml.close("a:spcBef");
    }
    if let Some(Count {
        numerals, start, ..
    }) = count
    {
        xml.markup(r#"<a:buFont typeface="+mj-lt"/>"#);
        let number = start.to_string();
        let alphabet = match numerals {
            Numerals::Digits => "arabic",
            Numerals::Lower => "alphaLc",
            Numerals::Upper => "alphaUc",
            Numerals::Roman => "romanLc",
        };
        let scheme = format!("{alphabet}Period");
        let mut attributes = vec![("type", scheme.as_str())];
        attributes.extend((start > 1).then_some(("startAt", number.as_str())));
        xml.empty("a:buAutoNum", &attributes);
    } else if let Some(Marker::Task { done }) = marker {
        xml.markup(r#"<a:buFont typeface="Segoe UI Symbol"/>"#);
        xml.empty("a:buChar", &[("char", if done { "☑" } else { "☐" })]);
    } else if marker != Some(Marker::Bullet) {
        xml.empty("a:buNone", &[]);
    }
    xml.close("a:pPr");
}
