//! Images. Only the owner's own files are placed; nothing is ever fetched.

use comrak::Node;
use comrak::nodes::NodeValue;

use super::{Parser, QUOTED};
use crate::Picture;
use crate::model::Image;
use crate::text::{excerpt, one_line};

pub fn file_id(url: &str) -> Option<&str> {
    url.strip_prefix("file:").filter(|id| !id.contains('/'))
}

impl<'a> Parser<'a> {
    pub(super) fn image(&self, node: Node<'a>) -> Option<Image> {
        let NodeValue::Image(image) = &node.data().value else {
            return None;
        };
        let picture = self.picture(&image.url)?.clone();
        let words = node
            .descendants()
            .filter_map(|part| part.data().value.text().map(str::to_owned));
        let alt = one_line(&words.collect::<String>());
        Some(Image { alt, picture })
    }

    pub(super) fn omit_image(&mut self, url: &str) {
        let reason = match (file_id(url), self.picture(url)) {
            (None, _) => "was not fetched",
            (Some(_), None) => "is not a picture of the user's that can be read",
            (Some(_), Some(_)) => "cannot stand in a heading, a link, emphasis or a table",
        };
        let message = format!(
            "The image \"{}\" {reason}; its alt text is shown.",
            excerpt(url, QUOTED)
        );
        self.warnings.add("image_omitted", message);
    }

    fn picture(&self, url: &str) -> Option<&'a Picture> {
        let id = file_id(url)?;
        self.pictures.iter().find(|picture| picture.id == id)
    }
}
