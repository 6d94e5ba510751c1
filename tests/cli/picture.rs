//! `render`

mod command;
mod gallery;
mod layers;
mod rooms;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

pub(crate) use self::command::has_adapter;

/// A PNG that `render` wrote.
struct Png {
    width: u32,
    height: u32,
    /// The RGB bytes of each picture: one unless it is animated.
    pictures: Vec<Vec<u8>>,
    info: png::Info<'static>,
}

impl Png {
    fn read(path: &Path) -> Self {
        let file = File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
        let info = reader.info().clone();
        let next = |_| {
            let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
            reader.next_frame(&mut rgb).unwrap();
            rgb
        };
        let pictures =
            (0..info.animation_control.map_or(1, |it| it.num_frames)).map(next).collect();
        Self { width: info.width, height: info.height, pictures, info }
    }

    fn text(&self, keyword: &str) -> String {
        let chunk = self.info.utf8_text.iter().find(|chunk| chunk.keyword == keyword);
        chunk.unwrap_or_else(|| panic!("no {keyword}")).get_text().unwrap()
    }

    fn at(&self, x: u32, y: u32) -> [u8; 3] {
        self.pictures[0].as_chunks().0[(y * self.width + x) as usize]
    }
}
