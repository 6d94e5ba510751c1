//! Hooks go by the names of the retail client's functions, as in modelled runs.

pub(super) const DRAW: &str = "GameSky::Draw";
pub(super) const USE_TIME: &str = "GameSky::UseTime";
pub(super) const CREATE_DELETE: &str = "GameSky::CreateDeletePhysicsObjects";
pub(super) const CALL_PES: &str = "CPhysicsObj::CallPES";
const CALL_PES_HOOK: &str = "CallPESHook::Execute";
const CREATE_PARTICLE_HOOK: &str = "CreateParticleHook::Execute";
pub(super) const CREATE_EMITTER: &str = "CPhysicsObj::create_particle_emitter";

pub(super) const TRACED: [&str; 7] =
    [DRAW, USE_TIME, CREATE_DELETE, CALL_PES, CALL_PES_HOOK, CREATE_PARTICLE_HOOK, CREATE_EMITTER];

/// Every kind of hook, the two that are traced first.
pub(super) fn kinds() -> impl Iterator<Item = &'static str> {
    "CallPES CreateParticle NoOp Sound SoundTable Attack AnimationDone ReplaceObject Ethereal \
     TransparentPart Luminous LuminousPart Diffuse DiffusePart Scale DestroyParticle StopParticle \
     NoDraw DefaultScript DefaultScriptPart Transparent SoundTweaked SetOmega TextureVelocity \
     TextureVelocityPart SetLight CreateBlockingParticle"
        .split(' ')
}

/// The function that runs a kind of hook: `CallPESHook::Execute` for `CallPES` or `CallPESHook`.
pub(super) fn of_kind(kind: &str) -> String {
    let kind = kind.strip_suffix("Hook").unwrap_or(kind);
    let known = kinds().find(|known| known.eq_ignore_ascii_case(kind));
    format!("{}Hook::Execute", known.unwrap_or(kind))
}

/// A well-known function in its own letter case, and any other as it is.
pub(super) fn function(name: &str) -> String {
    TRACED.into_iter().find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

/// The function that a word names: any `Class::Function`, or a well-known one without its class
/// (`CallPES`) or without its method (`CallPESHook`).
pub(super) fn full_name(word: &str) -> Option<String> {
    if word.contains("::") {
        return Some(function(word));
    }
    let is_method = |full: &&str| {
        let method = full.rsplit("::").next().filter(|method| *method != "Execute");
        method.is_some_and(|method| method.eq_ignore_ascii_case(word))
    };
    let lower = word.to_ascii_lowercase();
    let is_kind =
        |kind: &&str| lower.strip_suffix("hook").is_some_and(|it| it.eq_ignore_ascii_case(kind));
    TRACED
        .into_iter()
        .find(is_method)
        .map(str::to_owned)
        .or_else(|| kinds().find(is_kind).map(of_kind))
}

/// Hexadecimal, with or without `0x`.
pub(super) fn parse_id(text: &str) -> Result<u32, String> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    u32::from_str_radix(digits, 16).map_err(|_| format!("{} is not an id", quoted(text)))
}

pub(super) fn owner_name(id: u32) -> String {
    format!("0x{id:08X}")
}

/// The value of `key=value` among the words of a record.
pub(super) fn field<'a>(record: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = record.split_whitespace().filter_map(|word| word.split_once('='));
    pairs.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

/// Enough of a text to find it again.
pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", format!("{text:.40}"))
}
