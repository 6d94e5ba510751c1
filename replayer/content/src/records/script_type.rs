//! The kinds of effect that a server can ask an object to play.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::codec::{Codec, Layout, Step};

/// A key of a [`PhysicsScriptTable`](crate::PhysicsScriptTable). Prints as its name if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScriptType(pub u32);

impl ScriptType {
    pub fn name(self) -> Option<&'static str> {
        NAMES.get(self.0 as usize).copied()
    }

    /// The type with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let index = NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(Self(index as u32))
    }
}

impl fmt::Display for ScriptType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "0x{:02X}", self.0),
        }
    }
}

impl Layout for ScriptType {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        self.0.layout(codec)
    }
}

#[rustfmt::skip]
const NAMES: [&str; 0xAE] = [
    "Invalid", "Test1", "Test2", "Test3", "Launch", "Explode", "AttribUpRed", "AttribDownRed",
    "AttribUpOrange", "AttribDownOrange", "AttribUpYellow", "AttribDownYellow", "AttribUpGreen",
    "AttribDownGreen", "AttribUpBlue", "AttribDownBlue", "AttribUpPurple", "AttribDownPurple",
    "SkillUpRed", "SkillDownRed", "SkillUpOrange", "SkillDownOrange", "SkillUpYellow",
    "SkillDownYellow", "SkillUpGreen", "SkillDownGreen", "SkillUpBlue", "SkillDownBlue",
    "SkillUpPurple", "SkillDownPurple", "SkillDownBlack", "HealthUpRed", "HealthDownRed",
    "HealthUpBlue", "HealthDownBlue", "HealthUpYellow", "HealthDownYellow", "RegenUpRed",
    "RegenDownRed", "RegenUpBlue", "RegenDownBlue", "RegenUpYellow", "RegenDownYellow",
    "ShieldUpRed", "ShieldDownRed", "ShieldUpOrange", "ShieldDownOrange", "ShieldUpYellow",
    "ShieldDownYellow", "ShieldUpGreen", "ShieldDownGreen", "ShieldUpBlue", "ShieldDownBlue",
    "ShieldUpPurple", "ShieldDownPurple", "ShieldUpGrey", "ShieldDownGrey", "EnchantUpRed",
    "EnchantDownRed", "EnchantUpOrange", "EnchantDownOrange", "EnchantUpYellow",
    "EnchantDownYellow", "EnchantUpGreen", "EnchantDownGreen", "EnchantUpBlue", "EnchantDownBlue",
    "EnchantUpPurple", "EnchantDownPurple", "VitaeUpWhite", "VitaeDownBlack", "VisionUpWhite",
    "VisionDownBlack", "SwapHealth_Red_To_Yellow", "SwapHealth_Red_To_Blue",
    "SwapHealth_Yellow_To_Red", "SwapHealth_Yellow_To_Blue", "SwapHealth_Blue_To_Red",
    "SwapHealth_Blue_To_Yellow", "TransUpWhite", "TransDownBlack", "Fizzle", "PortalEntry",
    "PortalExit", "BreatheFlame", "BreatheFrost", "BreatheAcid", "BreatheLightning", "Create",
    "Destroy", "ProjectileCollision", "SplatterLowLeftBack", "SplatterLowLeftFront",
    "SplatterLowRightBack", "SplatterLowRightFront", "SplatterMidLeftBack", "SplatterMidLeftFront",
    "SplatterMidRightBack", "SplatterMidRightFront", "SplatterUpLeftBack", "SplatterUpLeftFront",
    "SplatterUpRightBack", "SplatterUpRightFront", "SparkLowLeftBack", "SparkLowLeftFront",
    "SparkLowRightBack", "SparkLowRightFront", "SparkMidLeftBack", "SparkMidLeftFront",
    "SparkMidRightBack", "SparkMidRightFront", "SparkUpLeftBack", "SparkUpLeftFront",
    "SparkUpRightBack", "SparkUpRightFront", "PortalStorm", "Hide", "UnHide", "Hidden",
    "DisappearDestroy", "SpecialState1", "SpecialState2", "SpecialState3", "SpecialState4",
    "SpecialState5", "SpecialState6", "SpecialState7", "SpecialState8", "SpecialState9",
    "SpecialState0", "SpecialStateRed", "SpecialStateOrange", "SpecialStateYellow",
    "SpecialStateGreen", "SpecialStateBlue", "SpecialStatePurple", "SpecialStateWhite",
    "SpecialStateBlack", "LevelUp", "EnchantUpGrey", "EnchantDownGrey", "WeddingBliss",
    "EnchantUpWhite", "EnchantDownWhite", "CampingMastery", "CampingIneptitude", "DispelLife",
    "DispelCreature", "DispelAll", "BunnySmite", "BaelZharonSmite", "WeddingSteele",
    "RestrictionEffectBlue", "RestrictionEffectGreen", "RestrictionEffectGold", "LayingofHands",
    "AugmentationUseAttribute", "AugmentationUseSkill", "AugmentationUseResistances",
    "AugmentationUseOther", "BlackMadness", "AetheriaLevelUp", "AetheriaSurgeDestruction",
    "AetheriaSurgeProtection", "AetheriaSurgeRegeneration", "AetheriaSurgeAffliction",
    "AetheriaSurgeFestering", "HealthDownVoid", "RegenDownVoid", "SkillDownVoid",
    "DirtyFightingHealDebuff", "DirtyFightingAttackDebuff", "DirtyFightingDefenseDebuff",
    "DirtyFightingDamageOverTime",
];
