//! A shape of paragraphs: lists, quotes and code.

use moratus_markdown::model::Numerals;
use moratus_writer_ooxml::{Xml, emu};

use super::runs::Look;
use super::shapes::Shapes;
use super::{hundredths, master};
use crate::design::{Design, Slot};
use crate::geometry::{Area, BODY_SIZE, rounded};
use crate::layout::{Content, Passage, Slide};
use crate::paragraph::{BULLET_HANG, LEVELS, Marker, TextStyle, Voice, level_scale, space_before};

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
    pub fn prose(&mut self, slide: &Slide, passages: &[Passage], slot: Option<&Slot>, area: Area) {
        let voice = passages
            .first()
            .map_or(Voice::Plain, |first| first.paragraph.place.voice);
        let (name, fill) = match voice {
            Voice::Plain => ("Text", None),
            Voice::Quote => ("Quote", None),
            Voice::Code => ("Code", self.design.template.is_none().then_some("bg2")),
        };
        if voice == Voice::Quote {
            self.bar(
                Area {
                    width: QUOTE_BAR,
                    ..area
                },
                self.design.mark,
            );
        }
        let is_inherited = slot.is_some_and(|it| it.area == area && !it.is_moved);
        self.open_text(
            name,
            slot.map(|it| it.placeholder),
            (!is_inherited).then_some(area),
            fill,
        );
        if is_inherited {
            self.xml.markup("<a:bodyPr/><a:lstStyle/>");
        } else if slot.is_some() {
            self.body_properties((0.0, 0.0), "t");
            self.xml.empty("a:lstStyle", &[]);
        } else {
            // A text box inherits nothing from the master's body.
            self.body_properties(voice.margins(), "t");
            self.xml.open("a:lstStyle", &[]);
            let deepest = passages.iter().map(|one| one.paragraph.place.level).max();
            master::levels(&mut self.xml, deepest.unwrap_or(0) + 1, self.design.mark);
            self.xml.close("a:lstStyle");
        }
        let mut counts = [None; LEVELS];
        for (index, Passage { paragraph, span }) in passages.iter().enumerate() {
            let level = paragraph.place.level;
            let inherited = match self.design.template.and(slot) {
                Some(slot) if !slot.is_styled => None,
                _ if slide.layout.stands_apart() => slot.map(|it| it.size),
                Some(slot) => (level == 0).then_some(slot.size),
                None => Some(rounded(BODY_SIZE * level_scale(level))),
            };
            let (size, is_quote) = (paragraph.size(slide.size), voice == Voice::Quote);
            let look = Look {
                size: (Some(size) != inherited).then_some(size),
                bold: paragraph.is_heading,
                italic: is_quote,
                colour: match slot {
                    None if slide.layout.stands_apart() => {
                        Some(self.design.layout(slide.layout).title.colour)
                    }
                    _ if paragraph.is_heading || is_quote => Some(self.design.accent),
                    Some(slot) => (!slot.is_styled).then_some(slot.colour),
                    None => self.design.stated_ink(),
                },
                is_on_dark: false,
            };
            if slide.layout.stands_apart() && slot.is_some() {
                self.line(&paragraph.text, None, look);
                continue;
            }
            self.xml.open("a:p", &[]);
            let marker = paragraph.marker.filter(|_| span.start == 0);
            let count = count(&mut counts, level, marker);
            let extra = if level == 0 { slide.extra_space } else { 0.0 };
            let space = (index > 0).then(|| paragraph.space_before(slide.size) + extra);
            // Under a key figure, a point is in no list.
            let is_label = slide
                .frames
                .iter()
                .any(|it| matches!(it.content, Content::KeyFigure { .. }));
            let place = if is_label {
                self.design.top()
            } else {
                paragraph.place
            };
            let setting = Setting {
                place,
                space,
                marker,
                count,
                is_right_to_left: paragraph.text.is_right_to_left(),
            };
            properties(
                &mut self.xml,
                setting,
                slot.and(Some(self.design))
                    .filter(|it| it.template.is_some()),
            );
            if let (Some(Marker::Number(numerals, number)), None) = (marker, count) {
                self.typed_marker(&numerals.label(number), look);
            }
            self.runs(&paragraph.text, span.clone(), look);
            self.close_paragraph(look);
        }
        self.close_text();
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

/// How one paragraph is set.
struct Setting {
    place: TextStyle,
    /// The first paragraph has none.
    space: Option<f64>,
    marker: Option<Marker>,
    count: Option<Count>,
    is_right_to_left: bool,
}

/// Says only what differs from our master's level. In a `template`'s placeholder, it says all that the layout was measured with.
fn properties(
    xml: &mut Xml,
    Setting {
        place,
        space,
        marker,
        count,
        is_right_to_left,
    }: Setting,
    template: Option<&Design>,
) {
    let (hang, says_all) = (
        if marker.is_some() { place.hang } else { 0.0 },
        template.is_some(),
    );
    let (level, left, first) = (place.level.to_string(), emu(place.indent), emu(-hang));
    let attributes = [
        (says_all || place.indent != master::indent(place.level))
            .then_some(("marL", left.as_str())),
        (place.level > 0).then_some(("lvl", &level)),
        (says_all || hang != BULLET_HANG).then_some(("indent", &first)),
        is_right_to_left.then_some(("algn", "r")),
        is_right_to_left.then_some(("rtl", "1")),
    ];
    xml.open("a:pPr", &Vec::from_iter(attributes.into_iter().flatten()));
    let inherited = space_before(place.level, BODY_SIZE * level_scale(place.level));
    if let Some(space) = space.filter(|space| says_all || *space != inherited) {
        xml.open("a:spcBef", &[]);
        xml.val("a:spcPts", hundredths(space));
        xml.close("a:spcBef");
    }
    if says_all {
        xml.markup(r#"<a:spcAft><a:spcPts val="0"/></a:spcAft>"#);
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
    } else if template.is_some_and(|it| !it.bullets[place.level]) {
        xml.markup(r#"<a:buFont typeface="Arial"/><a:buChar char="•"/>"#);
    }
    xml.close("a:pPr");
}
