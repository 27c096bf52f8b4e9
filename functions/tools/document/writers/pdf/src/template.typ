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

#let maths(it) = if it == none { none } else {
  let sign(text) = if text != none { $#symbol(text)$.body }
  if it.kind == "row" { [] + it.all.map(maths).join() }
  else if it.kind == "symbol" { sign(it.text) }
  else if it.kind == "text" { math.upright(text(it.text)) }
  else if it.kind == "fraction" { math.frac(maths(it.above), maths(it.below)) }
  else if it.kind == "root" { math.root(maths(it.index), maths(it.base)) }
  else if it.kind == "accent" { math.accent(maths(it.base), it.accent) }
  else if it.kind == "fenced" { math.lr([] + sign(it.open) + maths(it.base) + sign(it.close)) }
  else if it.kind == "grid" { math.mat(delim: none, ..it.rows.map(row => row.map(maths))) }
  else if it.kind == "lines" { [] + it.rows.map(row => row.map(maths).join($&$.body)).join(linebreak()) }
  else {
    let base = maths(it.base)
    math.attach(if it.limits { math.limits(base, inline: false) } else { base }, b: maths(it.below), t: maths(it.above))
  }
}

// One that is wider than its place is made smaller, since it cannot break.
#let set-equation(it) = context {
  let equation = math.equation(block: true, alt: it.alt, maths(it.math))
  set text(size: calc.min(1, it.width * 1pt / calc.max(measure(equation).width, 1pt)) * 1em)
  equation
}

#let inline(runs, notes) = [] + for run in runs {
  if type(run) == str { text(run) }
  else if run == none { may-break }
  else if "note" in run { mark(run, notes) }
  else if "math" in run { math.equation(alt: run.alt, maths(run.math)) }
  else { formatted(run, inline(run.runs, notes)) }
}

#let heading-block(level, size, body) = block(
  width: 100%,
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
  block(above: gap(9), below: gap(11), breakable: not it.whole, sticky: it.whole and "sticky" in it, table(
    columns: it.widths.map(width => width * 1pt),
    align: it.alignments.map(name => (start: start, center: center, right: end).at(name)),
    inset: it.indents.map(indent => (left: (0.5 + indent) * 1em, right: 0.5em, y: 0.1em + 0.22em * data.gaps)),
    stroke: (x: none, y: hairline),
    ..header,
    ..cells,
  ))
}

#let set-figure(it, body) = block(width: 100%, spacing: gap(12), breakable: false, sticky: "sticky" in it, align(center, body))

#let blocks(all, notes) = [] + for it in all {
  set text(dir: if it.rtl { rtl } else { ltr }) if "rtl" in it
  if it.kind == "paragraph" {
    par(inline(it.runs, notes))
  } else if it.kind == "caption" {
    let line = text(size: 0.91em, weight: "bold", fill: colour.accent, it.label + inline(it.runs, notes))
    block(width: 100%, above: gap(13), below: gap(4), sticky: true, line)
    v(gap(4), weak: true)
  } else if it.kind == "source" {
    v(gap(4), weak: true)
    block(width: 100%, below: gap(11), text(size: 0.82em, fill: colour.muted, inline(it.runs, notes)))
  } else if it.kind == "equation" {
    set-equation(it)
  } else if it.kind == "break" {
    pagebreak(weak: true)
  } else if it.kind == "turned" {
    page(flipped: true, blocks(it.blocks, notes))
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
    set-figure(it, image(bytes(it.svg), format: "svg", width: it.width * 1pt, alt: it.alt))
  } else if it.kind == "picture" {
    set-figure(it, image(it.file, width: it.width * 1pt, alt: it.alt))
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

#let edge(body) = text(size: 9pt, fill: colour.muted, { set par(leading: 0pt); body })

#let footer = context {
  let (number, last) = (here().page(), counter(page).final().first())
  let is-numbered = last > 1 and not (data.cover-page and number == 1)
  let numbers = if is-numbered { text(dir: ltr)[#number / #last] }
  edge(grid(columns: (1fr, auto), gutter: 1em, if data.footer != none { inline(data.footer, none) }, numbers))
}

// On the first page only, as on a letter.
#let set-logo(it) = {
  let (cut-left, cut-top, cut-right, cut-bottom) = it.crop
  let (width, height) = (it.width * 1pt / (1 - cut-left - cut-right), it.height * 1pt / (1 - cut-top - cut-bottom))
  let whole = image(it.file, width: width, height: height, fit: "stretch")
  let shown = pdf.artifact(box(width: it.width * 1pt, height: it.height * 1pt, clip: true, place(top + left, dx: -cut-left * width, dy: -cut-top * height, whole)))
  let margin = data.page.margin * 1pt
  if it.banner {
    place(top + left, dx: -margin, dy: -margin, shown)
    v(calc.max(it.height * 1pt - margin, 0pt) + gap(6))
  } else {
    block(below: gap(20), shown)
  }
}

#let cover-lines = for (index, runs) in (if data.cover != none { data.cover } else { () }).enumerate() {
  let is-subtitle = index == 0 and data.has-subtitle
  let (size, below) = if not data.cover-page { (1em, 4) } else if is-subtitle { (1.55em, 48) } else { (1.1em, 4) }
  block(width: 100%, above: 0pt, below: gap(below), text(size: size, fill: colour.soft, inline(runs, none)))
}

#let sources(notes) = {
  let (title, level) = ((data.sources-title,), data.sources-level)
  let size = (16, 13.5, 12, 11, 11, 11).at(level - 1) * data.sizes.text / 11
  set-heading((level: level, size: size, listed: true, runs: title, entry: title), none)
  set text(size: 0.86em)
  for (index, number) in data.sources.enumerate() {
    // Neither end of the list is left alone on a page.
    let left = data.sources.len() - 1 - index
    block(spacing: gap(4), sticky: left > 0 and (index < 3 or left < 3), grid(columns: (2.4em, 1fr), [#number.], notes(number - 1)))
  }
}

#set document(title: data.title)
#set page(
  width: data.page.width * 1pt,
  height: data.page.height * 1pt,
  margin: data.page.margin * 1pt,
  header: if data.header != none { edge(inline(data.header, none)) },
  footer: footer,
)
// The edges make a line as tall as it is in Word.
#set text(
  font: ("Carlito", "DejaVu Sans", "DejaVu Sans Mono", "WenQuanYi Micro Hei", "Noto Emoji"),
  dir: if data.rtl { rtl } else { ltr },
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
#show math.equation: set text(font: "DejaVu Math TeX Gyre", size: 0.86em, dir: ltr, weight: "regular", top-edge: "bounds", bottom-edge: "bounds")
#show math.equation.where(block: true): set block(spacing: gap(12))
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
  text(size: data.sizes.title * if data.cover-page { 1.3pt } else { 1pt }, dir: if data.title-rtl { rtl } else { ltr }, weight: "bold", fill: colour.accent, { set par(leading: 0pt); it.body }),
)

#{
  let notes(index) = blocks(data.notes.at(index), none)
  let front = {
    if data.logo != none { set-logo(data.logo) }
    if data.cover-page { v(1fr) }
    if data.headline != () { title(inline(data.headline, notes)) }
    cover-lines
    if data.cover-page { v(2fr) + pagebreak() }
    blocks(data.byline, notes)
    if data.contents != none { contents(..data.contents) }
    if data.contents != none and data.cover-page { pagebreak(weak: true) }
  }
  let (first, rest) = (data.blocks.at(0, default: (kind: none)), data.blocks)
  // The title does not get a page to itself.
  if first.kind == "turned" and not data.cover-page and data.contents == none {
    page(flipped: true, front + blocks(first.blocks, notes))
    rest = rest.slice(1)
  } else {
    front
  }
  blocks(rest, notes)
  if data.sources != () { sources(notes) }
}
