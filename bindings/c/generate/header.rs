//! The C header, with the numbers of the engine's own lists.

use std::path::Path;

use maniple::*;
use maniple_c::{Argument, CONTEXT_FIELDS, REQUESTS};

use crate::{CRATE, Fallible};

pub const TABLE_HEAD: &str =
    "| `kind`, after `MANIPLE_REQUEST_` | Needs | Can have |\n| --- | --- | --- |\n";

fn listed(arguments: &[Argument]) -> String {
    let one = |&Argument { field, meaning, .. }: &Argument| match field {
        "context" => "a context".to_owned(),
        _ if field == meaning => format!("`{field}`"),
        _ => format!("`{field}` ({meaning})"),
    };
    Vec::from_iter(arguments.iter().map(one)).join(", ")
}

pub fn request_table() -> String {
    let rows = REQUESTS.iter().map(|request| {
        let kind = request.constant.trim_start_matches("MANIPLE_REQUEST_");
        format!("| `{kind}` | {} | {} |\n", listed(request.required), listed(request.optional))
    });
    TABLE_HEAD.to_owned() + &String::from_iter(rows)
}

fn request_numbers() -> String {
    let defines = REQUESTS.iter().map(|request| {
        let optional = match listed(request.optional) {
            optional if optional.is_empty() => optional,
            optional => format!(" It can have {optional}."),
        };
        let (required, constant, number) =
            (listed(request.required), request.constant, request.number);
        format!("// It needs {required}.{optional}\n#define {constant} {number}\n")
    });
    let context = CONTEXT_FIELDS.map(|field| format!("`{field}`")).join(", ");
    format!("\n// A request's context is its fields {context}.\n\n{}", String::from_iter(defines))
}

fn group(prefix: &str, members: impl Iterator<Item = (&'static str, u32)>) -> String {
    let define = |(name, number): (&str, u32)| {
        format!("#define MANIPLE_{prefix}_{} {number}\n", name.to_uppercase())
    };
    format!("\n{}", String::from_iter(members.map(define)))
}

fn engine_numbers() -> String {
    macro_rules! groups {
        ($($prefix:literal $type:ty,)+) => {
            [$(group($prefix, <$type>::ALL.iter().map(|&own| (own.name(), own as u32)))),+].concat()
        };
    }
    let faults = group("ERROR", Fault::CODES.iter().map(|&(code, name)| (name, code.into())));
    let lists = groups! {
        "EVENT" EventKind,
        "PHASE" Phase,
        "DISPOSITION" Disposition,
        "REMOVAL" RemovalReason,
        "FLIGHT" FlightResult,
        "DEATH" DeathResult,
        "ON_DEATH" DeathPolicy,
        "END" EndReason,
        "OP" AbilityOp,
        "STAGE" StageOp,
        "CAST" LifecycleStage,
        "MODIFIER" ModifierOp,
    };
    let served = net::Server::EVENTS
        .map(|kind| format!("1ull << MANIPLE_EVENT_{}", kind.name().to_uppercase()));
    let served = served.join(" | ");
    format!(
        "{faults}{lists}\n// The events that the world of a server must log.\n#define MANIPLE_SERVER_EVENTS ({served})\n"
    )
}

fn version() -> String {
    format!(
        "\n#define MANIPLE_VERSION_MAJOR {}\n#define MANIPLE_VERSION_MINOR {}\n#define MANIPLE_VERSION_PATCH {}\n\
         #define MANIPLE_VERSION_STRING \"{}\"\n\
         // major * 1000000 + minor * 1000 + patch. Compare it with maniple_version().\n#define MANIPLE_VERSION {}\n",
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
        env!("CARGO_PKG_VERSION"),
        maniple_c::maniple_version(),
    )
}

pub fn header() -> Fallible<String> {
    let mut config = cbindgen::Config::from_root_or_default(CRATE);
    config.after_includes = Some(version() + &engine_numbers() + request_numbers().trim_end());
    let builder = cbindgen::Builder::new().with_config(config);
    let mut text = Vec::new();
    builder.with_src(Path::new(CRATE).join("src/lib.rs")).generate()?.write(&mut text);
    Ok(String::from_utf8(text)?)
}
