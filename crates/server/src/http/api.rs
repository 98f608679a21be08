//! What the page asks: the tools with the keys that they have over MCP, and a person's decisions.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::Response;
use lodemap_answer::{Code, Error, Result, clip};
use lodemap_service::{Accept, Bearer, ContractOp, Control, PAGE, Review, RuleOp};
use rmcp::model::JsonObject;
use serde_json::json;

use super::{Pass, Shared, gate};
use crate::answer::{Asker, Outcome, Server};
use crate::keys;
use crate::keys::FORMAT;

const MAX_NAME_CHARS: usize = 80;

/// What the page can ask and MCP cannot.
#[derive(Debug, clap::Subcommand, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Own {
    /// Who is signed in, and the roots that they may choose
    Session,
    /// The contracts, or one with its clauses
    Contracts {
        id: Option<String>,
    },
    /// The rules, with how much matches each now
    Rules,
    Accept(Accept),
    Review(Review),
}

pub(super) async fn answer(
    State(shared): State<Arc<Shared>>,
    Path(name): Path<String>,
    Extension(pass): Extension<Pass>,
    body: Bytes,
) -> Response {
    match respond(&shared.server, name, &pass, &body).await {
        Ok(Outcome { body, error }) => gate::json(error, body),
        Err(error) => gate::refuse(&shared, &error),
    }
}

async fn respond(server: &Server, name: String, pass: &Pass, body: &[u8]) -> Result<Outcome> {
    let invalid = |message: String| Error::new(Code::InvalidArgument, message, "reload the page");
    let mut arguments: JsonObject =
        serde_json::from_slice(body).map_err(|_| invalid("the body is no JSON object".into()))?;
    arguments.insert(FORMAT.into(), "json".into());
    let asker = Asker { bearer: Some(pass.bearer.clone()), channel: PAGE, control: Control::asked_now() };
    if let Some(tool) = keys::tool(&name) {
        let job = move |server: &Server, arguments, asker: &Asker| server.answer(&tool, arguments, asker);
        return Ok(server.work(asker, name, arguments, job).await);
    }

    let command = keys::commands::<Own>().find_subcommand(&name).cloned();
    let command = command.ok_or_else(|| invalid(format!("there is no route `{}`", clip(&name, MAX_NAME_CHARS))))?;
    if !matches!(&*name, "session" | "contracts" | "rules") && !pass.bearer.is_person() {
        let message = format!("`{name}` is a person's, and this token is a {}'s", pass.bearer.role());
        let mend = "sign in with a token from `lodemap token create NAME --grant person`";
        return Err(Error::new(Code::WrongRole, message, mend));
    }

    let job = move |server: &Server, arguments, asker: &Asker| {
        server.respond(&command, arguments, asker, |request, options| match request {
            Own::Session => Ok(session(server, asker)),
            Own::Contracts { id } => {
                let status = ContractOp::Status { id };
                server.call(options, asker, |cx| status.run(cx, None))
            }
            Own::Rules => server.call(options, asker, |cx| RuleOp::List.run(cx, None)),
            Own::Accept(accept) => server.call(options, asker, |cx| accept.run(cx, None)),
            Own::Review(review) => server.call(options, asker, |cx| review.run(cx, None)),
        })
    };
    Ok(server.work(asker, name, arguments, job).await)
}

fn session(server: &Server, asker: &Asker) -> String {
    let covers = server.covers(asker);
    let mut roots = Vec::new();
    // By each worktree among the roots, its repository.
    let mut worktrees = BTreeMap::new();
    for repository in server.roots.repositories(&covers) {
        let root = repository.root().display().to_string();
        roots.push(root.clone());
        for worktree in server.roots.worktrees(&repository, &covers) {
            roots.push(worktree.display().to_string());
            worktrees.insert(worktree.display().to_string(), root.clone());
        }
    }
    let bearer = asker.bearer.as_ref();
    let (actor, role) = (bearer.map(Bearer::actor), bearer.map(Bearer::role));
    json!({"actor": actor, "role": role, "roots": roots, "worktrees": worktrees}).to_string()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_page_makes_the_same_requests_as_the_command_line() {
        crate::request::parity::check::<super::Own>();
    }
}
