//! How tightly a document is set.

/// Spacing gives way first, then the margins, and the type last.
pub const STEPS: [Density; 7] = [
    Density::new(220, 264, 100, 1304, 100),
    Density::new(220, 252, 80, 1304, 94),
    Density::new(220, 245, 70, 1134, 88),
    Density::new(220, 240, 62, 1020, 82),
    Density::new(210, 240, 60, 964, 78),
    Density::new(200, 240, 55, 907, 74),
    Density::new(190, 240, 50, 850, 70),
];
pub const LOOSEST: Density = STEPS[0];
/// Word counts line spacing in 240ths of a line.
pub const SINGLE: usize = 240;
const SMALLEST_TYPE: usize = 150;

#[derive(Clone, Copy)]
pub struct Density {
    /// Of body text.
    pub size: usize,
    pub line: usize,
    space_percent: usize,
    pub margin: usize,
    figure_percent: usize,
}

impl Density {
    const fn new(
        size: usize,
        line: usize,
        space_percent: usize,
        margin: usize,
        figure_percent: usize,
    ) -> Self {
        Self {
            size,
            line,
            space_percent,
            margin,
            figure_percent,
        }
    }

    /// What a size of the loosest step becomes. Word knows only half points.
    pub fn type_size(self, loose: usize) -> usize {
        ((loose * self.size / LOOSEST.size + 5) / 10 * 10).max(SMALLEST_TYPE)
    }

    /// A template's styles are left exactly as they are only here.
    pub fn is_loosest(self) -> bool {
        self.space_percent == LOOSEST.space_percent
    }

    /// Whether a template's headings may still open pages.
    pub fn is_roomy(self) -> bool {
        self.margin == LOOSEST.margin
    }

    pub fn space(self, loose: usize) -> usize {
        loose * self.space_percent / 100
    }

    pub fn figure(self, loose: usize) -> usize {
        loose * self.figure_percent / 100
    }
}
