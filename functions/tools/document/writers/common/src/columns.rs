//! How a table's spare width is shared out.

/// Widens each column toward its `most`, until together they fill `room`. Those that lack least are
/// served first, so that a short phrase is not wrapped beside prose.
pub fn widen(mut widths: Vec<f64>, most: &[f64], room: f64) -> Vec<f64> {
    let mut spare = (room - widths.iter().sum::<f64>()).max(0.0);
    let lacks = widths.iter_mut().zip(most);
    let mut lacks = Vec::from_iter(lacks.map(|(width, most)| (most - *width, width)));
    lacks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let count = lacks.len();
    for (served, (lack, width)) in lacks.into_iter().enumerate() {
        let extra = lack.min(spare / (count - served) as f64);
        *width += extra;
        spare -= extra;
    }
    widths
}

/// The width of a table whose cells would fit in `needed`. A few short columns stay close together.
pub fn table_width(needed: f64, room: f64, columns: usize) -> f64 {
    const EASE: f64 = 1.35;
    if columns > 3 || needed * EASE > 0.75 * room {
        room
    } else {
        (needed * EASE).max(0.5 * room)
    }
}
