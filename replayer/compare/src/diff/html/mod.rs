//! A diff as one page that needs no other file.

mod chart;

use base64::Engine;
use quick_xml::escape::escape;

use super::text::count;
use super::{CountChange, Diff, Difference, PictureChange};

const CHARTS: usize = 6;

/// An element whose content is text, whatever a capture put in it.
fn text(tag: &str, content: impl ToString) -> String {
    let name = tag.split(' ').next().unwrap_or(tag);
    format!("<{tag}>{}</{name}>", escape(content.to_string()))
}

fn list(tag: &str, items: &[String]) -> String {
    let items: String = items.iter().map(|item| text("li", item)).collect();
    format!("<{tag}>{items}</{tag}>")
}

fn row(passes: bool, cells: &[String]) -> String {
    let cells: String = cells.iter().map(|cell| text("td", cell)).collect();
    format!("<tr{}>{cells}</tr>", if passes { "" } else { " class=fails" })
}

fn table(headings: &[&str], rows: impl Iterator<Item = String>) -> String {
    let headings: String = headings.iter().map(|heading| text("th", heading)).collect();
    format!("<div class=scroll><table><tr>{headings}</tr>{}</table></div>", String::from_iter(rows))
}

impl Diff {
    /// It has pictures if [`Options::illustrate`](super::Options::illustrate) was set.
    pub fn html(&self) -> String {
        let mut body = text(if self.identical { "h1" } else { "h1 class=fails" }, self.headline());
        body += &format!("<p><b class=a>A</b> {}<br>", text("span", &self.a));
        body += &format!("<b class=b>B</b> {}</p>", text("span", &self.b));
        body.extend(self.notes.iter().map(|note| text("p class=note", format!("Note: {note}"))));
        if !self.setup.is_empty() {
            body += &(text("h2", "Model, settings and content") + &list("ul", &self.setup));
        }
        body.extend(self.difference.as_ref().map(difference));
        if let Some(state) = &self.state {
            body += &(text("h2", "State") + &text("p", state.extent()));
            body.extend(state.difference.as_ref().map(|it| text("pre class=scroll", it)));
        }
        body += &(self.counts_section() + &self.pictures_section());
        format!(
            "<!doctype html>\n<html lang=en><meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; \
             style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
             {}\n<style>\n{}</style>\n<main>{body}</main>\n<script>\n{}</script>\n</html>\n",
            text("title", format!("acreplay diff: {}", self.headline())),
            include_str!("page.css"),
            include_str!("page.js"),
        )
    }

    fn counts_section(&self) -> String {
        let mut html = text("h2", "Counts") + &text("p", self.counts_summary());
        let is_called = |row: &&CountChange| row.a.max(row.b) > Some(0);
        let line = |it: &CountChange| {
            let name = it.script.map_or(it.hook.clone(), |script| format!("\u{2003}{script}"));
            row(it.passes, &[name, count(it.a), count(it.b), it.change()])
        };
        let rows = self.counts.iter().filter(is_called);
        html += &table(&["Hook and script", "A", "B", "Change"], rows.map(line));

        let differs = |it: &&CountChange| it.over_time.as_ref().is_some_and(|[a, b]| a != b);
        let (differing, alike): (Vec<_>, _) =
            self.counts.iter().filter(is_called).partition(differs);
        let charted = if differing.is_empty() { alike } else { differing };
        let charts = charted.into_iter().filter_map(|it| {
            let chart = chart::svg(it.over_time.as_ref()?, &self.frames, self.first_frame);
            Some(format!("<figure>{}{chart}</figure>", text("figcaption", &it.hook)))
        });
        html + &format!("<div class=charts>{}</div>", String::from_iter(charts.take(CHARTS)))
    }

    fn pictures_section(&self) -> String {
        let mut html = text("h2", "Pictures") + &text("p", self.pictures_summary());
        let mut shown: Vec<_> = self.pictures.iter().collect();
        shown.sort_by_key(|picture| picture.worst().is_none());
        html.extend(shown.into_iter().filter_map(figure));
        if self.pictures.iter().any(|picture| picture.files.is_none()) {
            let line = |it: &PictureChange| {
                let result = it.obstacle().or(it.worst().map(ToString::to_string));
                row(it.worst().is_none(), &[it.name.clone(), result.unwrap_or("passes".to_owned())])
            };
            html += &text("h3", "All pictures");
            html += &table(&["Picture", "Result"], self.pictures.iter().map(line));
        }
        html
    }
}

fn difference(difference: &Difference) -> String {
    let side = |(name, account)| {
        let (event, causes) = difference.story(account);
        let causes: Vec<_> = causes.iter().map(|cause| format!("because {cause}")).collect();
        format!("<div>{name} {}{}</div>", text("strong", event), list("ul", &causes))
    };
    let sides = [("<b class=a>A</b>", &difference.a), ("<b class=b>B</b>", &difference.b)];
    let (heading, fields) = (format!("At {}", difference.place()), difference.changed_fields());
    let sides = sides.map(side).concat();
    format!("{}<div class=pair>{sides}</div>{}", text("h2", heading), text("p", fields.join(", ")))
}

fn figure(picture: &PictureChange) -> Option<String> {
    let source = |png: &Vec<u8>| base64::engine::general_purpose::STANDARD.encode(png);
    let [a, b, heat] = picture.files.as_ref()?.each_ref().map(source);
    let regions = picture.comparison.as_ref()?.regions.iter().map(|it| {
        let (region, share) = (it.region.clone(), format!("{:.2}%", it.share * 100.0));
        let counts = [it.beyond, it.pixels, it.largest_step.into()].map(|it| it.to_string());
        row(it.passes, &[&[region, share][..], &counts].concat())
    });
    let regions = table(&["Region", "Share moved", "Moved", "Pixels", "Largest step"], regions);
    Some(format!(
        "{}<div class=pair>\
         <figure class=slider><div>\
         <img alt=\"Picture B\" src=\"data:image/png;base64,{b}\">\
         <img alt=\"Picture A\" class=before src=\"data:image/png;base64,{a}\">\
         <input type=range step=0.1 value=50 aria-label=\"How much of picture A is shown\"></div>\
         <figcaption><b class=a>A</b> left of the line, <b class=b>B</b> right of it. Drag it.\
         </figcaption></figure>\
         <figure><img alt=\"Heat map\" class=heat src=\"data:image/png;base64,{heat}\">\
         <figcaption>Blue moved within the tolerance; purple, red, yellow and white beyond it.\
         </figcaption></figure></div>{regions}",
        text("h3", &picture.name)
            + &String::from_iter(picture.culprit.as_ref().map(|it| text("p", it))),
    ))
}
