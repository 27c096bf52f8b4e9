mod charts;
mod content;
mod deck;
mod overflow;
