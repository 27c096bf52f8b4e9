// The look of a PDF, which follows Word's styles. All text arrives as strings, and none is evaluated.

#let data = json("data.json")
#let colour = data.colours.pairs().map(((name, hex)) => (name, rgb(hex))).to-dict()
#let gap(points) = points * data.gaps * 1pt
#let leading = data.leading * 1em
#let mono = text.with(font: ("DejaVu Sans Mono", "DejaVu Sans"), size: 0.82em)
#let hairline = 0.5pt + colour.rule

// A line may always break between two boxes, and unlike a zero-width space they are not copied.
#let may-break = box() + box()

#let note-label(index) = label("note-" + str(index))

// `notes` gives a note by its index. An array would be hashed again by every call that passes it on.
#let mark(run, notes) = {
  if run.first [#footnote(notes(run.note))#note-label(run.note)] else { footnote(note-label(run.note)) }
  if run.comma { super(",") }
}

#let formatted(run, body) = {
  if run.code { body = highlight(fill: colour.code, top-edge: 0.78em, bottom-edge: -0.24em, extent: 0.5pt, mono(body)) }
  if run.bold { body = text(weight: "bold", body) }
  if run.italic { body = text(style: "italic", body) }
  if run.struck { body = strike(body) }
  if run.link != none { body = link(run.link, text(fill: colour.link, underline(body))) }
  body
}

#let inline(runs, notes) = [] + for run in runs {
  if type(run) == str { text(run) }
  else if run == none { may-break }
  else if "note" in run { mark(run, notes) }
  else { formatted(run, inline(run.runs, notes)) }
}

#let heading-block(level, size, body) = block(
  above: gap((17, 15, 12, 11, 10, 10).at(level - 1)),
  below: gap(if level < 3 { 6 } else { 4 }),
  sticky: true,
  text(
    size: size,
    fill: if level < 5 { colour.accent } else { colour.muted },
    weight: if level < 6 { "bold" } else { "regular" },
    style: if level < 6 { "normal" } else { "italic" },
    body,
  ),
)

// The heading itself holds only its words, so that its notes and links stay out of the contents.
#let set-heading(it, notes) = {
  show heading: _ => heading-block(it.level, it.size * 1pt, inline(it.runs, notes))
  heading(level: it.level, outlined: it.listed, inline(it.entry, notes))
}

#let set-code(it) = block(
  width: 100%,
  fill: colour.code,
  radius: 2pt,
  inset: (x: 7pt, y: 6pt),
  spacing: gap(9),
  breakable: not it.whole,
  par(leading: 0.1em, mono(dir: ltr, inline(it.runs, none))),
)

#let set-table(it, notes) = {
  set text(size: it.size * 1pt)
  set par(leading: 0pt)
  let header = if it.header != none {
    let cells = it.header.cells.map(runs => table.cell(
      fill: colour.header,
      align(bottom, text(weight: "bold", fill: colour.accent, inline(runs, notes))),
    ))
    cells.push(table.hline(stroke: 1pt + colour.accent))
    // A true header cannot break, so a tall one would run off the page.
    if it.header.whole { (table.header(..cells),) } else { cells }
  }
  let cells = for row in it.rows {
    row.cells.map(runs => table.cell(breakable: not row.whole, inline(runs, notes)))
  }
  block(above: gap(9), below: gap(11), breakable: not it.whole, table(
    columns: it.widths.map(width => width * 1pt),
    align: it.alignments.map(name => (start: start, center: center, right: right).at(name)),
    inset: it.indents.map(indent => (left: (0.5 + indent) * 1em, right: 0.5em, y: 0.1em + 0.22em * data.gaps)),
    stroke: (x: none, y: hairline),
    ..header,
    ..cells,
  ))
}

#let set-figure(body) = block(width: 100%, spacing: gap(12), breakable: false, align(center, body))

#let blocks(all, notes) = [] + for it in all {
  if it.kind == "paragraph" {
    par(inline(it.runs, notes))
  } else if it.kind == "heading" {
    set-heading(it, notes)
  } else if it.kind == "list" {
    // Bullets and tasks are numbered too, as that lets each item have its own marker.
    let markers = it.markers
    let indent = it.indent * 1pt
    let spacing = gap(3) + leading
    let items = it.items.map(item => {
      set par(spacing: spacing)
      blocks(item, notes)
    })
    enum(
      tight: false,
      spacing: spacing,
      body-indent: 0pt,
      numbering: number => box(width: indent, align(start, markers.at(number - 1))),
      ..items,
    )
  } else if it.kind == "quote" {
    let bar = block(stroke: (left: 2.25pt + colour.rule), inset: (left: 11pt, right: 12pt, y: 1pt), {
      set text(fill: colour.soft)
      blocks(it.blocks, notes)
    })
    block(spacing: gap(9), inset: (left: 1pt), bar)
  } else if it.kind == "code" {
    set-code(it)
  } else if it.kind == "table" {
    set-table(it, notes)
  } else if it.kind == "chart" {
    set-figure(image(bytes(it.svg), format: "svg", width: it.width * 1pt, alt: it.alt))
  } else if it.kind == "picture" {
    set-figure(image(it.file, width: it.width * 1pt, alt: it.alt))
  } else {
    block(spacing: gap(12), line(length: 100%, stroke: hairline))
  }
}

#let contents(highest, lowest) = {
  show outline.entry: it => {
    let is-section = it.level == highest
    let dots = box(width: 1fr, inset: (x: 3pt), text(fill: colour.rule, weight: "regular", it.fill))
    set text(weight: "bold", fill: colour.accent) if is-section and lowest > highest
    block(
      above: gap(if is-section { 6 } else { 2.5 }),
      below: 0pt,
      inset: (left: (it.level - highest) * 14pt),
      link(it.element.location(), it.body() + dots + it.page()),
    )
  }
  heading-block(1, data.sizes.text * 16pt / 11, data.contents-title)
  block(below: gap(24), outline(title: none, depth: lowest))
}

#let page-number = context {
  let last = counter(page).final().first()
  if last > 1 { align(right, text(size: 9pt, fill: colour.muted, dir: ltr)[#here().page() / #last]) }
}

#set document(title: data.title)
#set page(
  width: data.page.width * 1pt,
  height: data.page.height * 1pt,
  margin: data.page.margin * 1pt,
  footer: page-number,
)
// The edges make a line as tall as it is in Word.
#set text(
  font: ("Carlito", "DejaVu Sans", "DejaVu Sans Mono"),
  size: data.sizes.text * 1pt,
  fill: colour.ink,
  lang: data.language,
  region: data.region,
  top-edge: 0.93em,
  bottom-edge: -0.29em,
  hyphenate: false,
  overhang: false,
  ligatures: false,
  features: (calt: 0),
)
#set par(leading: leading, spacing: gap(6) + leading, linebreaks: "simple")
#set super(typographic: false, size: 0.68em, baseline: -0.34em)
#set underline(offset: 0.13em, stroke: 0.04em)
#set footnote.entry(separator: pad(bottom: 1.5pt, line(length: 30%, stroke: hairline)), clearance: gap(12), gap: gap(2.5))
#show footnote.entry: it => {
  set text(size: data.sizes.note * 1pt, fill: colour.soft, weight: "regular", style: "normal")
  set par(leading: 0pt, spacing: gap(3))
  let origin = it.note.location()
  let number = link(origin, str(counter(footnote).at(origin).first()))
  grid(columns: (data.note-indent * 1pt, 1fr), number, it.note.body)
}
#show title: it => block(
  width: 100%,
  below: gap(14),
  inset: (bottom: gap(6)),
  stroke: (bottom: 1pt + colour.accent),
  text(size: data.sizes.title * 1pt, weight: "bold", fill: colour.accent, { set par(leading: 0pt); it.body }),
)

#{
  let notes(index) = blocks(data.notes.at(index), none)
  if data.headline != () { title(inline(data.headline, notes)) }
  if data.contents != none { contents(..data.contents) }
  blocks(data.blocks, notes)
}
