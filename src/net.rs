//! A server with authority, and clients with replicas and prediction. They take and give bytes, and
//! own no socket or clock. `docs/multiplayer.md` is the guide.

#[doc(hidden)]
pub use maniple_net::reseal;
pub use maniple_net::{
    Action, Answer, Client, ClientEvent, ClientId, HitEvent, Interest, KillEvent, NetError,
    Refusal, Rejection, RequestKey, Server, ServerSettings, Status, Visibility,
};
