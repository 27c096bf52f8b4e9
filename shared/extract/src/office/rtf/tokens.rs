//! The syntax of RTF.

pub enum Token<'a> {
    Open,
    Close,
    /// A control word or symbol, and its number.
    Word(&'a str, Option<i32>),
    /// In the current code page.
    Text(&'a [u8]),
    Byte(u8),
}

pub struct Tokens<'a>(pub &'a [u8]);

impl<'a> Tokens<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(count.min(self.0.len()));
        self.0 = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().take_while(|byte| wanted(byte)).count())
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.0.first() == Some(&byte) && !self.take(1).is_empty()
    }

    fn control(&mut self) -> Token<'a> {
        let ascii = |bytes| str::from_utf8(bytes).unwrap_or_default();
        let name = ascii(self.take_while(u8::is_ascii_alphabetic));
        if name.is_empty() {
            return match self.take(1) {
                b"'" => Token::Byte(u8::from_str_radix(ascii(self.take(2)), 16).unwrap_or(b'?')),
                [byte @ (b'\\' | b'{' | b'}')] => Token::Byte(*byte),
                b"\n" | b"\r" => Token::Word("par", None),
                symbol => Token::Word(ascii(symbol), None),
            };
        }
        let is_negative = self.0.get(1).is_some_and(u8::is_ascii_digit) && self.skip(b'-');
        let number = ascii(self.take_while(u8::is_ascii_digit))
            .parse::<i32>()
            .ok();
        self.skip(b' ');
        if name == "bin" {
            self.take(number.unwrap_or(0) as usize);
        }
        Token::Word(name, number.map(|it| if is_negative { -it } else { it }))
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.take_while(|byte| b"\r\n\0".contains(byte));
        let text = self.take_while(|byte| !b"\\{}\r\n\0".contains(byte));
        if !text.is_empty() {
            return Some(Token::Text(text));
        }
        Some(match self.take(1).first()? {
            b'{' => Token::Open,
            b'}' => Token::Close,
            _ => self.control(),
        })
    }
}
