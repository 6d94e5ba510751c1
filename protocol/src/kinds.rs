//! Every known kind of message: its number, its name, and its layout if that is decoded.
//!
//! The names are descriptions, not the retail client's symbols.

use crate::Opcode;
use crate::codec::{Reader, Result, Wire};
use crate::{Guid, message::*};

/// Declares a module with a constant for each kind, and an enum of the kinds that are decoded. The
/// kinds after the enum have only a name, and decode to its `Other`.
macro_rules! kinds {
    (
        $(#[$meta:meta])* pub mod $module:ident: $space:ident;
        pub enum $name:ident { $($(#[$doc:meta])* $opcode:literal => $variant:ident $(($body:ty))?,)* }
        $($number:literal => $named:ident,)*
    ) => {
        $(#[$meta])*
        #[expect(non_upper_case_globals, reason = "spelled as the kinds are printed")]
        pub mod $module {
            use crate::{MessageKind, Opcode};

            $(pub const $variant: MessageKind = MessageKind::$space(Opcode($opcode));)*
            $(pub const $named: MessageKind = MessageKind::$space(Opcode($number));)*

            pub const ALL: &[(MessageKind, &str)] =
                &[$(($variant, stringify!($variant)),)* $(($named, stringify!($named)),)*];
        }

        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant $(($body))?,)*
            Other(Other),
        }

        impl $name {
            pub fn opcode(&self) -> Opcode {
                match self {
                    $(Self::$variant { .. } => Opcode($opcode),)*
                    Self::Other(other) => other.opcode,
                }
            }
        }

        impl Wire for $name {
            fn read(input: &mut Reader<'_>) -> Result<Self> {
                Ok(match input.read()? {
                    $(Opcode($opcode) => Self::$variant $((input.read::<$body>()?))?,)*
                    opcode => Self::Other(Other { opcode, body: input.rest().to_vec() }),
                })
            }

            fn write(&self, out: &mut Vec<u8>) {
                self.opcode().write(out);
                match self {
                    $($(Self::$variant(body) => <$body>::write(body, out),)?)*
                    Self::Other(other) => out.extend_from_slice(&other.body),
                    #[allow(unreachable_patterns, reason = "only for variants without a body")]
                    _ => {}
                }
            }
        }
    };
}

kinds! {
    /// Messages that are neither game events nor game actions.
    pub mod plain: Plain;

    pub enum Message {
        0x0024 => InventoryRemove(InventoryRemove),
        0x02DA => GuidProperty(GuidProperty),
        0xEA60 => AdminEnvirons(AdminEnvirons),
        0xF619 => PositionAndMovement(PositionAndMovement),
        0xF625 => ObjDescEvent(ObjDescEvent),
        /// The server sends the client back to the character list.
        0xF653 => LogOff,
        0xF745 => CreateObject(Box<ObjectDescription>),
        0xF746 => PlayerCreate(PlayerCreate),
        0xF747 => DeleteObject(DeleteObject),
        0xF748 => UpdatePosition(UpdatePosition),
        0xF749 => ParentEvent(ParentEvent),
        0xF74A => PickupEvent(PickupEvent),
        0xF74B => SetState(SetState),
        0xF74C => MovementEvent(MovementEvent),
        0xF74E => VectorUpdate(VectorUpdate),
        0xF750 => Sound(Sound),
        0xF751 => PlayerTeleport(PlayerTeleport),
        0xF754 => PlayScriptId(PlayScriptId),
        0xF755 => PlayScriptType(PlayScriptType),
        0xF7B0 => GameEvent(GameEvent),
        /// The only variant, besides `Other`, that the client sends.
        0xF7B1 => GameAction(GameAction),
        0xF7DB => UpdateObject(Box<ObjectDescription>),
        0xF7E0 => ServerText(ServerText),
        0xF7E1 => WorldName(WorldName),
    }

    0x0197 => SetStackSize,
    0x019E => PlayerKilled,
    0x01E0 => EmoteText,
    0x01E2 => SoulEmote,
    0x02BB => HearSpeech,
    0x02BC => HearRangedSpeech,
    0x02CD => PrivateIntProperty,
    0x02CE => IntProperty,
    0x02CF => PrivateInt64Property,
    0x02D0 => Int64Property,
    0x02D1 => PrivateBoolProperty,
    0x02D2 => BoolProperty,
    0x02D3 => PrivateFloatProperty,
    0x02D4 => FloatProperty,
    0x02D5 => PrivateStringProperty,
    0x02D6 => StringProperty,
    0x02D7 => PrivateDataIdProperty,
    0x02D8 => DataIdProperty,
    0x02D9 => PrivateGuidProperty,
    0x02DB => PrivatePositionProperty,
    0x02DC => PositionProperty,
    0x02DD => PrivateSkill,
    0x02DF => PrivateSkillLevel,
    0x02E1 => PrivateSkillTraining,
    0x02E3 => PrivateAttribute,
    0x02E7 => PrivateVital,
    0x02E9 => PrivateVitalLevel,
    0xF643 => CharacterCreateResponse,
    0xF655 => DeleteCharacter,
    0xF656 => CreateCharacter,
    0xF657 => EnterWorld,
    0xF658 => CharacterList,
    0xF659 => CharacterError,
    0xF6EA => ForceObjectDescription,
    0xF7C1 => AccountBanned,
    0xF7C8 => EnterWorldRequest,
    0xF7CC => ServerVersionRequest,
    0xF7D9 => RestoreCharacter,
    0xF7DC => AccountBooted,
    0xF7DE => TurbineChat,
    0xF7DF => EnterWorldReady,
    0xF7E2 => DataFileRecord,
    0xF7E3 => DataFileRequest,
    0xF7E4 => DataFileError,
    0xF7E5 => DataFileCheck,
    0xF7E6 => DataFileCheckResponse,
    0xF7E7 => DataFileBegin,
    0xF7EA => DataFileEnd,
}

kinds! {
    /// Game events, which the server sends.
    pub mod event: Event;

    pub enum EventBody {
        0x0022 => PutInContainer(PutInContainer),
        0x0023 => Wield(Wield),
        /// GDLE sends InventoryRemove as a game event. The body is taken to be the guid alone.
        0x0024 => InventoryRemove(Guid),
        0x0052 => ContainerClosed(Guid),
        0x0196 => ContainerContents(ContainerContents),
        0x019A => ItemDropped(Guid),
    }

    0x0003 => AllegianceUpdateAborted,
    0x0004 => PopupText,
    0x0013 => PlayerDescription,
    0x0020 => AllegianceUpdate,
    0x0021 => FriendsUpdate,
    0x0029 => TitleList,
    0x002B => TitleAdded,
    0x0062 => VendorInfo,
    0x00A0 => InventoryChangeFailed,
    0x00A3 => FellowshipQuit,
    0x00A4 => FellowshipDismiss,
    0x00B4 => BookData,
    0x00B8 => BookPage,
    0x00C3 => Inscription,
    0x00C9 => Appraisal,
    0x0147 => ChannelBroadcast,
    0x01A7 => AttackDone,
    0x01A8 => SpellRemoved,
    0x01AC => VictimNotification,
    0x01AD => KillerNotification,
    0x01B1 => AttackerNotification,
    0x01B2 => DefenderNotification,
    0x01B3 => AttackerEvaded,
    0x01B4 => DefenderEvaded,
    0x01B8 => AttackBegun,
    0x01C0 => HealthUpdate,
    0x01C3 => AgeResponse,
    0x01C7 => UseDone,
    0x01C8 => AllegianceUpdateDone,
    0x01EA => PingResponse,
    0x01F4 => SquelchList,
    0x01FD => TradeRegistered,
    0x01FF => TradeClosed,
    0x0225 => HouseData,
    0x0226 => HouseStatus,
    0x0264 => ItemManaResponse,
    0x0274 => ConfirmationRequest,
    0x0276 => ConfirmationDone,
    0x027A => AllegianceLogin,
    0x028A => WeenieError,
    0x028B => WeenieErrorWithText,
    0x0295 => ChatChannels,
    0x02B4 => SalvageResult,
    0x02BD => Tell,
    0x02BE => FellowshipUpdate,
    0x02BF => FellowshipDisbanded,
    0x02C0 => FellowUpdate,
    0x02C1 => SpellAdded,
    0x02C2 => EnchantmentUpdate,
    0x02C3 => EnchantmentRemoved,
    0x02C4 => EnchantmentsUpdate,
    0x02C5 => EnchantmentsRemoved,
    0x02C6 => EnchantmentsPurged,
    0x02C7 => EnchantmentDispelled,
    0x02C8 => EnchantmentsDispelled,
    0x02EB => TransientText,
    0x0314 => ContractList,
    0x0315 => ContractUpdate,
}

kinds! {
    /// Game actions, which the client sends.
    pub mod action: Action;

    pub enum ActionBody {
        /// The client has left portal space, after a login or a teleport.
        0x00A1 => LoginComplete,
        0xF61B => Jump(Jump),
        0xF61C => MoveToState(MoveToState),
        0xF753 => AutonomousPosition(PlayerPosition),
    }

    0x0005 => SetOption,
    0x0008 => MeleeAttack,
    0x000A => MissileAttack,
    0x0015 => Talk,
    0x0019 => PutInContainer,
    0x001A => Wield,
    0x001B => DropItem,
    0x001F => AllegianceRequest,
    0x0032 => TellByGuid,
    0x0035 => UseWithTarget,
    0x0036 => Use,
    0x0044 => RaiseVital,
    0x0045 => RaiseAttribute,
    0x0046 => RaiseSkill,
    0x0047 => TrainSkill,
    0x0048 => CastUntargetedSpell,
    0x004A => CastTargetedSpell,
    0x0053 => ChangeCombatMode,
    0x0054 => MergeStacks,
    0x0055 => SplitToContainer,
    0x0056 => SplitToGround,
    0x0058 => SquelchCharacter,
    0x0059 => SquelchAccount,
    0x005D => TellByName,
    0x005F => Buy,
    0x0060 => Sell,
    0x0063 => TeleportToLifestone,
    0x00A2 => CreateFellowship,
    0x00A3 => QuitFellowship,
    0x00A6 => FellowshipRequest,
    0x00AA => BookDataRequest,
    0x00AE => BookPageRequest,
    0x00BF => SetInscription,
    0x00C8 => Appraise,
    0x00CD => GiveObject,
    0x0147 => ChannelBroadcast,
    0x0195 => StopViewingContents,
    0x019C => AddShortcut,
    0x019D => RemoveShortcut,
    0x01A1 => SetOptions,
    0x01B7 => CancelAttack,
    0x01BF => HealthRequest,
    0x01C2 => AgeRequest,
    0x01DF => Emote,
    0x01E1 => SoulEmote,
    0x01E3 => AddFavouriteSpell,
    0x01E4 => RemoveFavouriteSpell,
    0x01E9 => PingRequest,
    0x01F6 => OpenTrade,
    0x01F7 => CloseTrade,
    0x021E => HouseRequest,
    0x0262 => TeleportToHouse,
    0x0263 => ItemManaRequest,
    0x0275 => ConfirmationResponse,
    0x027D => Salvage,
    0x028D => TeleportToMarketplace,
}
