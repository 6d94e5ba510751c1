//! The tabs, and the lists on each.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tab {
    Main,
    Hooks,
    Emitters,
    Map,
    Objects,
    Messages,
    Sky,
    Picture,
    Events,
    Diff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Bursts,
    Decisions,
    Hooks,
    Scripts,
    Owners,
    Emitters,
    Streaming,
    Objects,
    History,
    Messages,
    Fields,
    Bytes,
    Syncs,
    SkyEvents,
    Shown,
    Events,
    Ours,
    Theirs,
}

impl Tab {
    /// With their keys.
    pub(crate) const ALL: [(char, Self); 10] = [
        ('1', Self::Main),
        ('2', Self::Hooks),
        ('3', Self::Emitters),
        ('4', Self::Map),
        ('5', Self::Objects),
        ('6', Self::Messages),
        ('7', Self::Sky),
        ('8', Self::Picture),
        ('9', Self::Events),
        ('0', Self::Diff),
    ];

    /// In the order that the Tab key visits them.
    pub fn lists(self) -> &'static [List] {
        match self {
            Self::Main => &[List::Bursts, List::Decisions],
            Self::Hooks => &[List::Hooks, List::Scripts, List::Owners],
            Self::Emitters => &[List::Emitters, List::Bursts],
            Self::Map => &[List::Decisions, List::Streaming],
            Self::Objects => &[List::Objects, List::History],
            Self::Messages => &[List::Messages, List::Fields, List::Bytes],
            Self::Sky => &[List::Syncs, List::SkyEvents],
            Self::Picture => &[List::Shown],
            Self::Events => &[List::Events],
            Self::Diff => &[List::Ours, List::Theirs],
        }
    }
}

impl List {
    /// The lists that show the details of this one's selected row.
    pub(crate) fn details(self) -> &'static [Self] {
        match self {
            Self::Hooks => &[Self::Scripts, Self::Owners],
            Self::Objects => &[Self::History],
            Self::Messages => &[Self::Fields, Self::Bytes],
            _ => &[],
        }
    }
}
