//! BSP trees. They are held flat and walked without recursion, so no depth can exhaust the stack.

use serde::{Serialize, Serializer};

use crate::codec::{Codec, Count, MAX_ITEMS, Step, fields, layout};
use crate::{Plane, Sphere};

/// The nodes in depth-first order, the positive child before the negative. Each tag says how many
/// children follow. The default, one leaf, is a valid tree for every use.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bsp {
    pub nodes: Vec<BspNode>,
}

/// Which fields are stored depends on the tag and on the use of the tree; the rest stay default.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct BspNode {
    pub tag: BspTag,
    pub plane: Plane,
    pub sphere: Sphere,
    /// Polygon keys.
    pub polygons: Vec<u16>,
    pub portals: Vec<BspPortal>,
    /// Of a leaf.
    pub index: i32,
    /// Of a leaf in a physics tree.
    pub solid: i32,
}

/// The polygon comes first, as the client reads it. ACE names the portal index first.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct BspPortal {
    pub polygon: u16,
    pub portal_index: u16,
}
layout!(BspPortal: polygon, portal_index);

/// Four letters, which the file stores last to first.
#[derive(Clone, Copy, PartialEq, Eq, derive_more::Debug)]
#[debug("{}", _0.escape_ascii())]
pub struct BspTag(pub [u8; 4]);

impl BspTag {
    pub(crate) const LEAF: Self = Self(*b"LEAF");
    pub const PORT: Self = Self(*b"PORT");
    pub(crate) const POLYGONS: Self = Self(*b"BPOL");

    pub(crate) const fn children(self) -> usize {
        match &self.0 {
            b"BPnn" | b"BPIn" | b"BpIN" | b"BpnN" => 1,
            b"BPIN" | b"BPnN" | b"PORT" => 2,
            _ => 0,
        }
    }
}

impl Default for BspTag {
    fn default() -> Self {
        Self::LEAF
    }
}

impl Serialize for BspTag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0.escape_ascii())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BspUse {
    Cell,
    Physics,
    Drawing,
}

impl Default for Bsp {
    fn default() -> Self {
        Self { nodes: vec![BspNode::default()] }
    }
}

impl Bsp {
    /// The planes of a cell's tree. A point is in the cell if it is behind none of them.
    #[doc(hidden)]
    pub fn walls(&self) -> impl Iterator<Item = Plane> {
        let has_front =
            |node: &BspNode| matches!(&node.tag.0, b"BPnn" | b"BPIn" | b"BPIN" | b"BPnN");
        let count = self.nodes.iter().take_while(|node| has_front(node)).count() + 1;
        self.nodes.iter().take(count).filter(|node| node.tag != BspTag::LEAF).map(|node| node.plane)
    }

    /// The smallest drawing tree that retail has: one node that lists the polygons.
    pub(crate) fn listing(sphere: Sphere, polygons: Vec<u16>) -> Self {
        let node = BspNode { tag: BspTag::POLYGONS, sphere, polygons, ..BspNode::default() };
        Self { nodes: vec![node] }
    }

    pub(super) fn walk(&mut self, used_for: BspUse, codec: &mut Codec) -> Step {
        if codec.is_reading() {
            self.nodes.clear();
        }
        // Nodes whose closing fields are still to come, with the children each has left.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for index in 0..MAX_ITEMS {
            if codec.is_reading() {
                self.nodes.push(BspNode::default());
            }
            let node =
                self.nodes.get_mut(index).ok_or_else(|| codec.fault("a child is missing"))?;
            node.before_children(codec)?;
            open.push((index, node.tag.children()));
            while let Some((done, _)) = open.pop_if(|(_, children)| *children == 0) {
                self.nodes[done].after_children(used_for, codec)?;
            }
            match open.last_mut() {
                Some((_, children)) => *children -= 1,
                None if index + 1 == self.nodes.len() => return Ok(()),
                None => return Err(codec.fault("some nodes have no parent")),
            }
        }
        Err(codec.fault(format!("the tree is over the limit of {MAX_ITEMS} nodes")))
    }
}

impl BspNode {
    fn before_children(&mut self, codec: &mut Codec) -> Step {
        self.tag.0 = codec.derived("tag", u32::from_be_bytes(self.tag.0))?.to_be_bytes();
        if self.tag == BspTag::LEAF {
            fields!(codec, self: index);
        } else {
            fields!(codec, self: plane);
        }
        Ok(())
    }

    fn after_children(&mut self, used_for: BspUse, codec: &mut Codec) -> Step {
        match (used_for, self.tag) {
            (BspUse::Cell, _) | (BspUse::Drawing, BspTag::LEAF) => {}
            (BspUse::Physics, BspTag::LEAF) => {
                fields!(codec, self: solid, sphere, polygons);
            }
            (BspUse::Physics, _) => {
                fields!(codec, self: sphere);
            }
            (BspUse::Drawing, BspTag::PORT) => {
                fields!(codec, self: sphere);
                let polygons = codec.count(Count::U32, self.polygons.len())?;
                let portals = codec.count(Count::U32, self.portals.len())?;
                codec.items("polygons", polygons, &mut self.polygons)?;
                codec.items("portals", portals, &mut self.portals)?;
            }
            (BspUse::Drawing, _) => {
                fields!(codec, self: sphere, polygons);
            }
        }
        Ok(())
    }
}
