//! Where a line can stand at the top or the foot of a layout, and in which colour.

use moratus_writer_common::look::is_dark;
use moratus_writer_template::{Element, Theme};

use super::slots::{area_of, hex};
use crate::geometry::Area;

/// In points, between the line and a logo.
const CLEARANCE: f64 = 12.0;

#[derive(Clone, Copy)]
pub struct Margin {
    pub area: Area,
    pub colour: &'static str,
}

impl Margin {
    /// The top and the foot of a slide of that height, as wide as `across`.
    pub fn both(across: Area, slide_height: f64, colour: &'static str) -> [Margin; 2] {
        [0.0075, 0.945].map(|down| Margin {
            area: Area {
                y: down * slide_height,
                height: 0.03 * slide_height,
                ..across
            },
            colour,
        })
    }

    /// Moved aside from a picture, or coloured to be read on a band.
    pub fn minding(self, shape: &Element, master: &Element, theme: &Theme) -> Margin {
        let Area {
            x,
            y,
            width,
            height,
        } = self.area;
        let middle = y + height / 2.0;
        let Some(other) = area_of(shape).filter(|it| it.y < middle && it.foot() > middle) else {
            return self;
        };
        let fill = shape
            .child("p:spPr/a:solidFill")
            .and_then(|it| it.elements().next()?.get("val"));
        if other.width > width / 2.0 {
            let is_dark = |value| is_dark(hex(value, master, theme));
            let colour = fill.map(|it| {
                if is_dark(it) == is_dark("tx1") {
                    "bg1"
                } else {
                    "tx1"
                }
            });
            return Margin {
                colour: colour.unwrap_or(self.colour),
                ..self
            };
        }
        let (left, right) = match other.x + other.width / 2.0 < x + width / 2.0 {
            true => (x.max(other.x + other.width + CLEARANCE), x + width),
            false => (x, (x + width).min(other.x - CLEARANCE)),
        };
        match shape.name == "p:sp" && fill.is_none() && shape.text().is_empty() {
            true => self,
            false => Margin {
                area: Area {
                    x: left,
                    width: (right - left).max(CLEARANCE),
                    ..self.area
                },
                ..self
            },
        }
    }
}
